"""The other stage of a graphics pipeline.

The driver optimises across stages, so a partner must give it nothing to use: no input of the shader is
constant or equal to another, and no output goes unread.
"""

import subprocess
import tempfile
from pathlib import Path

from gpu.interface import Interface, Slot, Unsupported

_VECTORS = {"float": "vec", "int": "ivec", "uint": "uvec"}


def partners_of(shader: Interface) -> dict[str, bytes]:
    """Return the SPIR-V of the pipeline's other stages, by stage. A compute shader has none."""
    match shader.stage:
        case "vertex":
            return {"fragment": _compiled("frag", _reader(shader.outputs))}
        case "fragment":
            return {"vertex": _compiled("vert", _writer(shader.inputs))}
    return {}


def drawing_partners_of(shader: Interface) -> dict[str, bytes]:
    """Return the other stages of a pipeline that runs.

    A fragment shader gets a triangle that covers the viewport.
    """
    if shader.stage != "fragment":
        return partners_of(shader)
    # A float varies over the viewport, within [0.25, 1]. An integer is 1, which the driver cannot tell.
    writes = "".join(
        f"{name} = {scalar}(0.625 + 0.375 * sin(float(gl_VertexIndex * 2 + {offset})));"
        if scalar == "float"
        else f"{name} = {scalar}(1 + gl_VertexIndex / 3);"
        for offset, (name, scalar) in enumerate(_components(shader.inputs, "out").items())
    )
    corner = "gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0.5, 1);"
    text = f"{_declarations(shader.inputs, 'out')} void main() {{ {corner} {writes} }}"
    return {"vertex": _compiled("vert", text)}


def idle_version_of(shader: Interface) -> bytes:
    """A shader that only moves the same data: it writes the sum of its inputs to every output."""
    is_vertex = shader.stage == "vertex"
    reads = "".join(f" + float({name})" for name in _components(shader.inputs, "in"))
    writes = "".join(f"{name} = {x}(total);" for name, x in _components(shader.outputs, "out").items())
    text = f"""{_declarations(shader.inputs, "in", interpolated=not is_vertex)}
        {_declarations(shader.outputs, "out", interpolated=is_vertex)}
        void main() {{ float total = 0.5 {reads}; {writes} {"gl_Position = vec4(total);" * is_vertex} }}"""
    return _compiled(shader.stage[:4], text, shader.entry_point)


def _reader(slots: list[Slot]) -> str:
    reads = "".join(f"total += float({name});" for name in _components(slots, "in"))
    return f"""{_declarations(slots, "in")}
        layout(location = 0) out float total;
        void main() {{ total = 0.0; {reads} }}"""


def _writer(slots: list[Slot]) -> str:
    writes = "".join(
        f"{name} = {scalar}(data[gl_VertexIndex + {offset}]);"
        for offset, (name, scalar) in enumerate(_components(slots, "out").items())
    )
    return f"""{_declarations(slots, "out")}
        layout(push_constant) uniform Source {{ float data[32]; }};
        void main() {{ gl_Position = vec4(gl_VertexIndex); {writes} }}"""


def _declarations(slots: list[Slot], direction: str, interpolated: bool = True) -> str:
    return "".join(
        f"layout(location = {location}, component = {component})"
        f" {'flat' * (interpolated and scalar != 'float')} {direction}"
        f" {_VECTORS[scalar] + str(size) if size > 1 else scalar} {direction}{number};"
        for number, (location, component, scalar, size) in enumerate(slots)
    )


def _components(slots: list[Slot], direction: str) -> dict[str, str]:
    """The type of each, by its name."""
    return {
        f"{direction}{n}.{axis}": slot.scalar for n, slot in enumerate(slots) for axis in "xyzw"[: slot.size]
    }


def _compiled(suffix: str, text: str, entry_point: str = "main") -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        source, module = Path(folder, f"partner.{suffix}"), Path(folder, "partner.spv")
        source.write_text(f"#version 450\n{text}")
        options = "-V", "-e", entry_point, "--source-entrypoint", "main"
        if subprocess.run(
            ["glslangValidator", *options, source, "-o", module], capture_output=True
        ).returncode:
            raise Unsupported("no other stage fits its inputs or outputs")
        return module.read_bytes()
