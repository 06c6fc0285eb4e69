"""Compiles GLSL for Vulkan with glslang."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from rewriter.measure.errors import Unmeasurable

# A shader takes the first that compiles it. The last gathers loose uniforms, and fills in missing layouts.
_ATTEMPTS = (
    "-V",
    "-V --target-env vulkan1.3",
    "-V --target-env vulkan1.3 -R --auto-map-bindings --auto-map-locations",
)


def find_glslang() -> str | None:
    """Return the path of the program, under either of its names."""
    return shutil.which("glslangValidator") or shutil.which("glslang")


def compile_glsl(
    source: str | Path, stage: str, flags: Sequence[str] = (), seconds: float | None = None
) -> bytes:
    """Return the SPIR-V of a file, or raise `Unmeasurable`."""
    if not (program := find_glslang()):
        raise Unmeasurable("glslangValidator is not on PATH, and is needed to compile GLSL")
    with tempfile.TemporaryDirectory() as folder:
        module = Path(folder, "module.spv")
        for attempt in _ATTEMPTS:
            command = [program, *attempt.split(), *flags, "-S", stage, str(source), "-o", str(module)]
            try:
                done = subprocess.run(command, capture_output=True, errors="replace", timeout=seconds)
            except subprocess.TimeoutExpired:
                raise Unmeasurable(f"glslang timed out after {seconds:g} s") from None
            except OSError as error:
                raise Unmeasurable(f"cannot run glslang: {error.strerror}") from None
            if done.returncode == 0:
                return module.read_bytes()
    # Without its place and token, so that like errors read alike.
    first = re.search(r"^ERROR: (?:.*?:\d+: '.*?' : )?(.*)", done.stderr + done.stdout, re.MULTILINE)
    why = first[1].strip() if first else f"exit status {done.returncode}"
    raise Unmeasurable(f"glslang refuses it for Vulkan: {why}")
