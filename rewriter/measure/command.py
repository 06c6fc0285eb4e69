"""Measures with a command of the user's."""

import math
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress

from rewriter.measure.errors import Unmeasurable
from rewriter.measure.meter import Meter, Reading
from rewriter.measure.processes import Processes, last_line
from rewriter.measure.subject import Subject

_PLACEHOLDER = "{}"
_SCRIPT_SUFFIXES = (".py", ".sh", ".bash", ".js", ".mjs", ".rb", ".pl", ".lua", ".ps1", ".jar", ".awk")
# What starts like a number, and is not the end of a word as in `gfx1100`. A unit may follow, as in `12.5ms`.
_NUMERAL = re.compile(r"(?<![\w.-])-?(?:0x\w+|nan\b|inf\b|\.?\d+(?:[.,]\d+)*(?:e[-+]?\d+)?)", re.ASCII | re.I)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


class CommandMeter(Meter):
    """A command that is given a shader's file, and prints a number."""

    def __init__(self, words: Sequence[str], seconds: float) -> None:
        super().__init__(Processes(at_once=1))  # it may time a GPU, or write a file of a fixed name
        self._words, self._seconds, self._who = words, seconds, f"'{words[0]}'"

    def identity(self) -> object:
        scripts = (word for word in self._words[1:] if word.endswith(_SCRIPT_SUFFIXES))
        return self._words, [stamp_of(path) for path in (shutil.which(self._words[0]), *scripts)]

    def read(self, subject: Subject, versions: Sequence[bytes]) -> list[Reading]:
        return [self._read(subject, version) for version in versions]

    def _read(self, subject: Subject, version: bytes) -> Reading:
        with self.processes.turn() as folder:
            path = subject.write(version, folder)
            words = [word.replace(_PLACEHOLDER, path) for word in self._words]
            has_place = any(_PLACEHOLDER in word for word in self._words)
            done = self.processes.run(self._who, words if has_place else [*words, path], self._seconds)
        # The path is random, and may hold digits.
        output, errors = (_COLOUR.sub("", x).replace(path, os.path.basename(path)) for x in done[1:])
        if done.status:
            raise done._replace(output=output, errors=errors).failure(self._who)
        return Reading(number_in(output, self._who))


def number_in(output: str, who: str) -> float:
    """Return the number on the last line that has any. That line must have only one."""
    for line in reversed(output.splitlines()):
        match _NUMERAL.findall(line):
            case []:
                continue
            case [numeral]:
                with suppress(ValueError):
                    number = float(numeral.replace(",", "") if _THOUSANDS.fullmatch(numeral) else numeral)
                    if math.isfinite(number):
                        return number
                raise Unmeasurable(f"{who} printed no finite decimal number: {last_line(line)}")
        raise Unmeasurable(f"{who} printed several numbers on one line: {last_line(line)}")
    said = last_line(output)
    raise Unmeasurable(f"{who} printed no number{f': {said}' if said else ' to standard output'}")


def stamp_of(path: str | None) -> tuple[str, int, int] | None:
    """Return what changes when a program or a script is replaced, or None if there is no such file."""
    try:
        return (os.path.realpath(path), (x := os.stat(path)).st_size, x.st_mtime_ns) if path else None
    except OSError:
        return None
