"""The other stage of a graphics pipeline.

The driver optimises across stages, so a partner must give it nothing to use: no input of the shader is
constant or equal to another, and no output goes unread.
"""

import subprocess
import tempfile
from pathlib import Path

from interface import Interface, Slot, Unsupported

_VECTORS = {"float": "vec", "int": "ivec", "uint": "uvec"}


def partners_of(shader: Interface) -> dict[str, bytes]:
    """SPIR-V by stage. A compute shader has none."""
    match shader.stage:
        case "vertex":
            return {"fragment": _compiled("frag", _reader(shader.outputs))}
        case "fragment":
            return {"vertex": _compiled("vert", _writer(shader.inputs))}
    return {}


def _reader(slots: list[Slot]) -> str:
    reads = "".join(f"total += float({name});" for name in _components(slots))
    return f"""{_declarations(slots, "in")}
        layout(location = 0) out float total;
        void main() {{ total = 0.0; {reads} }}"""


def _writer(slots: list[Slot]) -> str:
    writes = "".join(
        f"{name} = {scalar}(data[gl_VertexIndex + {offset}]);"
        for offset, (name, scalar) in enumerate(_components(slots).items())
    )
    return f"""{_declarations(slots, "out")}
        layout(push_constant) uniform Source {{ float data[32]; }};
        void main() {{ gl_Position = vec4(gl_VertexIndex); {writes} }}"""


def _declarations(slots: list[Slot], direction: str) -> str:
    return "".join(
        f"layout(location = {location}, component = {component}) {'flat' * (scalar != 'float')} {direction}"
        f" {_VECTORS[scalar] + str(size) if size > 1 else scalar} slot{number};"
        for number, (location, component, scalar, size) in enumerate(slots)
    )


def _components(slots: list[Slot]) -> dict[str, str]:
    """The type of each, by its name."""
    return {f"slot{n}.{axis}": slot.scalar for n, slot in enumerate(slots) for axis in "xyzw"[: slot.size]}


def _compiled(suffix: str, text: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        source, module = Path(folder, f"partner.{suffix}"), Path(folder, "partner.spv")
        source.write_text(f"#version 450\n{text}")
        if subprocess.run(["glslangValidator", "-V", source, "-o", module], capture_output=True).returncode:
            raise Unsupported("no other stage fits its inputs or outputs")
        return module.read_bytes()
