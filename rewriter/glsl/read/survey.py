"""Tells a file's dialect from its text."""

import os
import re
from collections.abc import Sequence

from rewriter.glsl.dialect import STAGES, Dialect
from rewriter.glsl.read.scope import NO_DEFAULT
from rewriter.glsl.syntax.lexer import Token
from rewriter.glsl.syntax.preprocessor import Preprocessor
from rewriter.ir.precision import HIGH, LOW, MEDIUM

OTHER_SUFFIXES = {
    **dict.fromkeys(("vs", "vsh", "glslv"), "vert"),
    **dict.fromkeys(("fs", "fsh", "glslf"), "frag"),
    **dict.fromkeys(("gs", "gsh"), "geom"),
}
_TELLING_NAMES = {
    "tesc": {"gl_out"},
    "frag": {"gl_FragColor", "gl_FragData", "gl_FragCoord", "discard", "mainImage"},
    "vert": {"attribute", "gl_Position"},
}
# Extensions whose names and rules the reader has. Under any other, what it cannot read may still be right.
_KNOWN_EXTENSIONS = re.compile(
    r"GL_[A-Z]+_(separate_shader_objects|shading_language_420pack|include_directive|cpp_style_line_directive"
    r"|standard_derivatives|shader_texture_lod|frag_depth|draw_buffers|shadow_samplers|nonuniform_qualifier"
    r"|scalar_block_layout|control_flow_attributes|explicit_attrib_location|multiview|ray_tracing|debug_printf"
    r"|shader_subgroup_\w+|shader_image_load_formatted|samplerless_texture_functions)"
)


def stage_of(filename: str) -> str | None:
    """From `a.frag`, `a.fs` or `a.frag.glsl`."""
    suffixes = os.path.basename(filename).lower().split(".")[1:][-2:]
    return next((x for suffix in suffixes[::-1] if (x := OTHER_SUFFIXES.get(suffix, suffix)) in STAGES), None)


def is_shadertoy(tokens: Sequence[Token]) -> bool:
    return any(token.text == "mainImage" for token in tokens)


def dialect_of(preprocessor: Preprocessor, stage: str | None) -> Dialect:
    tokens = preprocessor.tokens
    words = {token.text for token in tokens}
    stage = stage or next((name for name, telling in _TELLING_NAMES.items() if words & telling), None)
    qualifies = any(
        token.text in ("highp", "mediump", "lowp") and before.text != "precision"
        for before, token in zip([*tokens[:1], *tokens], tokens)
    )
    if preprocessor.version:
        version, is_es = preprocessor.version[0], preprocessor.version[1] == "es"
    else:
        version, is_es = (300, True) if is_shadertoy(tokens) else (100, True) if qualifies else (110, False)
    # Where nothing but a default is qualified, every operation has the default precision, and keeps it.
    is_qualified = qualifies or (preprocessor.version is not None and (is_es or "precision" in words))
    extensions = [
        x.words[1] for x in preprocessor.directives if x.words[0] == "extension" and len(x.words) > 1
    ]
    has_highp = (
        stage == "vert" or version > 110 or any(x.text == "highp" and not x.open_macro for x in tokens)
    )
    return Dialect(version, is_es, stage, is_qualified, has_highp, frozenset(extensions))


def knows_extensions(dialect: Dialect) -> bool:
    return all(map(_KNOWN_EXTENSIONS.fullmatch, dialect.extensions))


def initial_precisions(dialect: Dialect) -> dict[str, int]:
    """The defaults before any `precision` statement. An ES fragment shader has none for floats."""
    if not dialect.is_es or not dialect.tracks_precision:
        return {}
    is_fragment = dialect.stage in ("frag", None)
    samplers = dict.fromkeys(("sampler2D", "samplerCube", "samplerExternalOES"), LOW)
    return samplers | ({"int": MEDIUM, "float": NO_DEFAULT} if is_fragment else {"int": HIGH, "float": HIGH})
