"""The build steps that make an installed rewriter start quickly."""

import compileall
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class QuickStart(BuildHookInterface):
    """Stamps a wheel with the fingerprint of its code, and byte-compiles an editable install."""

    def initialize(self, version, build_data):
        package = str(Path(self.root, "rewriter"))
        self._scratch = tempfile.TemporaryDirectory()
        if version == "editable":
            # pip compiles only what it copies, and Python may not be allowed to write its own caches.
            compileall.compile_dir(package, quiet=2)
            return
        sys.path.insert(0, self.root)
        from rewriter.support.fingerprint import STAMP, source_fingerprint

        stamp = Path(self._scratch.name, STAMP)  # outside the checkout, where it would go stale
        stamp.write_text(source_fingerprint(package))
        build_data["force_include"][str(stamp)] = f"rewriter/{STAMP}"

    def finalize(self, version, build_data, artifact_path):
        self._scratch.cleanup()
