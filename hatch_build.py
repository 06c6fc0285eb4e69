"""pip byte-compiles what it copies, but not an editable install, which would then start twice as slowly
wherever Python may not write its own caches."""

import compileall
import os

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileEditable(BuildHookInterface):
    def initialize(self, version, build_data):
        if version == "editable":
            compileall.compile_dir(os.path.join(self.root, "rewriter"), quiet=2)
