"""The files that a shader includes."""

import os
from collections.abc import Iterator, Sequence

from rewriter.support.source import read_at_most

MOST_INCLUDED_BYTES = 16 << 20


def paths_for(name: str, includer: str, folders: Sequence[str]) -> Iterator[str]:
    """Where to look, in order. A backslash parts folders on every system, as in glslang."""
    portable = name.replace("\\", "/")
    return (os.path.join(folder, portable) for folder in (os.path.dirname(includer), *folders))


class Includes:
    """Asks the file system each question once, so a copy answers alike on a machine without the files."""

    def __init__(self, folders: Sequence[str] = ()) -> None:
        self.contents: dict[str, bytes] = {}  # by path
        self.found: dict[tuple[str, str], str | None] = {}  # by the includer's path, and the name as written
        self._folders = folders
        self._real_paths: dict[str, str] = {}

    def path_of(self, name: str, includer: str) -> str | None:
        if (includer, name) not in self.found:
            paths = paths_for(name, includer, self._folders)
            self.found[includer, name] = next(filter(os.path.isfile, paths), None)
        return self.found[includer, name]

    def identity(self, path: str) -> str:
        """The same for every path to one file."""
        if path not in self._real_paths:
            self._real_paths[path] = os.path.realpath(path)
        return self._real_paths[path]

    def read(self, path: str) -> bytes:
        """Stops just past the limit."""
        if path not in self.contents:
            with open(path, "rb") as file:
                self.contents[path] = read_at_most(file, MOST_INCLUDED_BYTES + 1)
        return self.contents[path]
