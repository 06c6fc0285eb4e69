"""The other stage of a graphics pipeline.

The driver optimises across stages, so a partner must give it nothing to use: no input of the shader is
constant or equal to another, and no output goes unread.
"""

import tempfile
from pathlib import Path

from rewriter.measure.errors import Unmeasurable
from rewriter.measure.glslang import compile_glsl
from rewriter.measure.vulkan.interface import Interface, Slot

_VECTORS = {"float": "vec", "int": "ivec", "uint": "uvec"}


def partners_of(shader: Interface) -> dict[str, bytes]:
    """Return the SPIR-V of the pipeline's other stages, by stage. A compute shader has none."""
    match shader.stage:
        case "vertex":
            return {"fragment": compiled("frag", _reader(shader.outputs))}
        case "fragment":
            return {"vertex": compiled("vert", _writer(shader.inputs))}
    return {}


def _reader(slots: list[Slot]) -> str:
    reads = "".join(f"total += float({name});" for name in components(slots, "in"))
    return f"""{declarations(slots, "in")}
        layout(location = 0) out float total;
        void main() {{ total = 0.0; {reads} }}"""


def _writer(slots: list[Slot]) -> str:
    writes = "".join(
        f"{name} = {scalar}(data[gl_VertexIndex + {offset}]);"
        for offset, (name, scalar) in enumerate(components(slots, "out").items())
    )
    return f"""{declarations(slots, "out")}
        layout(push_constant) uniform Source {{ float data[32]; }};
        void main() {{ gl_Position = vec4(gl_VertexIndex); {writes} }}"""


def declarations(slots: list[Slot], direction: str, interpolated: bool = True) -> str:
    """Return GLSL that declares each slot as an `in` or an `out`."""
    return "".join(
        f"layout(location = {location}, component = {component})"
        f" {'flat' * (interpolated and scalar != 'float')} {direction}"
        f" {_VECTORS[scalar] + str(size) if size > 1 else scalar} {direction}{number};"
        for number, (location, component, scalar, size) in enumerate(slots)
    )


def components(slots: list[Slot], direction: str) -> dict[str, str]:
    """Return the type of each scalar that `declarations` declares, by its name."""
    return {
        f"{direction}{n}.{axis}": slot.scalar for n, slot in enumerate(slots) for axis in "xyzw"[: slot.size]
    }


def compiled(stage: str, text: str, entry_point: str = "main") -> bytes:
    """Return the SPIR-V of generated GLSL, which has no `#version` yet."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, f"partner.{stage}")
        source.write_text(f"#version 450\n{text}")
        try:
            return compile_glsl(source, stage, ("-e", entry_point, "--source-entrypoint", "main"))
        except Unmeasurable as why:
            raise Unmeasurable(f"no other stage can be made for it: {why}") from None
