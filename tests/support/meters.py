"""Commands that stand in for a compiler under `--measure`. They are shell scripts, which start quickly."""

import os
from pathlib import Path

import pytest

needs_a_shell = pytest.mark.skipif(os.name != "posix", reason="the commands are shell scripts")


def script(body):
    """A command in the working folder, which first appends its last argument to `calls`."""
    Path("meter").write_text(f'#!/bin/sh\nfor file; do :; done\necho "$file" >> calls\n{body}\n')
    Path("meter").chmod(0o755)
    return "./meter"


def preferring(text):
    """A command that gives 1 to a shader that has this text, and 2 to any other."""
    return script(f"if grep -qF -- '{text}' \"$file\"; then echo 1; else echo 2; fi")


def calls():
    """The files that the command has been given."""
    return Path("calls").read_text().splitlines() if os.path.exists("calls") else []
