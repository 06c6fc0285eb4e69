"""The variables whose static use changes how a shader runs or links, even in code that has no effect."""

from collections.abc import Iterator

from rewriter.glsl.syntax.declarations import Declaration

# Reading one of these runs a fragment shader for each sample.
_INPUTS = """gl_SampleID gl_SamplePosition gl_BaryCoordSmoothSampleAMD gl_BaryCoordNoPerspSampleAMD
    gl_LastFragData gl_LastFragColorARM gl_LastFragDepthARM gl_LastFragStencilARM"""
# A shader that writes one of these replaces a fixed function. Before 1.40, it links only with a position.
_OUTPUTS = """gl_FragDepth gl_FragDepthEXT gl_SampleMask gl_FragStencilRefARB gl_Position gl_PointSize
    gl_ClipVertex gl_ClipDistance gl_CullDistance gl_Layer gl_ViewportIndex gl_ViewportMask
    gl_PrimitiveShadingRateEXT gl_CullPrimitiveEXT"""

BUILT_IN = (*_INPUTS.split(), *_OUTPUTS.split())


def declared_by(declaration: Declaration, stage: str | None) -> Iterator[str]:
    """Yield the names in a global declaration whose static use matters.

    `sample` and `inout` run a fragment shader for each sample, and an old linker refuses a `varying` that
    the vertex shader never writes.
    """
    qualifiers = declaration.qualifiers
    members = (declaration.type.members or ()) if declaration.type else ()
    matters = (
        "inout" in qualifiers
        or ("sample" in qualifiers and stage in ("frag", None) and "out" not in qualifiers)
        or ("varying" in qualifiers and stage == "vert")
    )
    if matters:
        yield from (declarator.name.text for declarator in declaration.declarators)
    if not (matters and declaration.declarators):
        for member in members:
            yield from declared_by(member._replace(qualifiers=member.qualifiers | qualifiers), stage)
