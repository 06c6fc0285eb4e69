"""Generated shaders that a timing needs beside the one that is timed."""

from rewriter.measure.vulkan.interface import Interface
from rewriter.measure.vulkan.partners import compiled, components, declarations, partners_of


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
        for offset, (name, scalar) in enumerate(components(shader.inputs, "out").items())
    )
    corner = "gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0.5, 1);"
    text = f"{declarations(shader.inputs, 'out')} void main() {{ {corner} {writes} }}"
    return {"vertex": compiled("vert", text)}


def idle_version_of(shader: Interface) -> bytes:
    """A shader that only moves the same data: it writes the sum of its inputs to every output."""
    if shader.stage == "compute":
        return compiled("comp", "layout(local_size_x = 64) in; void main() {}", shader.entry_point)
    is_vertex = shader.stage == "vertex"
    reads = "".join(f" + float({name})" for name in components(shader.inputs, "in"))
    writes = "".join(f"{name} = {x}(total);" for name, x in components(shader.outputs, "out").items())
    text = f"""{declarations(shader.inputs, "in", interpolated=not is_vertex)}
        {declarations(shader.outputs, "out", interpolated=is_vertex)}
        void main() {{ float total = 0.5 {reads}; {writes} {"gl_Position = vec4(total);" * is_vertex} }}"""
    return compiled(shader.stage[:4], text, shader.entry_point)
