"""`rewriter.optimize`: a whole shader in, and a cheaper one out."""

import os
import re
from collections.abc import Iterable, Mapping

from rewriter.errors import OptionError, SourceError, did_you_mean
from rewriter.files import read_file, stage_of
from rewriter.glsl.dialect import STAGES
from rewriter.glsl.read.shader import Shader
from rewriter.glsl.syntax.preprocessor import Preprocessor
from rewriter.results import Optimized
from rewriter.settings import ONE_AT_A_TIME, Path, listed, load_settings
from rewriter.shader_rewrite import ShaderRewrite
from rewriter.source import Source, decode, encode_like

LARGEST_SOURCE = 16 << 20


def optimize(
    shader: str | bytes | os.PathLike[str],
    *,
    filename: str | None = None,
    stage: str | None = None,
    defines: Mapping[str, object] | None = None,
    undefines: str | Iterable[str] = (),
    include_dirs: Path | Iterable[Path] = (),
    prelude: Path | Iterable[Path] = (),
    resolve: bool = False,
    exact: bool = False,
    keep: str | Iterable[str] = (),
    assume: str | Iterable[str] = (),
    target: Path = "scalar",
    rules: Path | Iterable[Path] = (),
    default_rules: bool = True,
    disable: Path | Iterable[Path] = (),
) -> Optimized:
    """A cheaper GLSL shader, from its text, its bytes or its `Path`.

    docs/api.md describes the options. Bad input raises a subclass of `RewriterError`.
    """
    if isinstance(shader, os.PathLike):
        path = os.fsdecode(shader)
        shader, filename = read_file(path), filename or path
    data = shader.encode(errors="surrogateescape") if isinstance(shader, str) else shader
    source = Source(filename or "<shader>", decode(data))
    _check_is_glsl(source, data)
    if stage is not None and stage not in STAGES:
        hint = did_you_mean(stage, STAGES) or f"; expected {', '.join(STAGES)}"
        raise OptionError(f"there is no stage '{stage}'{hint}")
    macros = {name: str(int(x) if isinstance(x, bool) else x) for name, x in (defines or {}).items()}
    undefined = listed(undefines)
    _check_macros(macros, undefined)
    with ONE_AT_A_TIME:
        settings = load_settings(exact, keep, target, rules, default_rules, disable)
        preprocessor = Preprocessor(macros, undefined, listed(include_dirs), resolve)
        for path in listed(prelude):
            preprocessor.read(Source(path, decode(read_file(path))))
        read = Shader(source, preprocessor, stage or stage_of(source.name), settings.mode)
        rewrite = ShaderRewrite(read, settings, [Source("<assume>", x) for x in listed(assume)])
        text = rewrite.text(macros, undefined)
    output = data if text == source.text else encode_like(text, data)
    return Optimized(text, output, rewrite.rewritten, rewrite.unchanged, rewrite.notes, rewrite.stats)


def _check_is_glsl(source: Source, data: bytes) -> None:
    if len(data) > LARGEST_SOURCE:
        raise SourceError(f"'{source.name}' is larger than {LARGEST_SOURCE >> 20} MiB, which is the limit")
    if "\0" in source.text.rstrip("\0"):
        raise SourceError(f"'{source.name}' is not GLSL text")


def _check_macros(defines: Mapping[str, str], undefines: list[str]) -> None:
    for name in (*defines, *undefines):
        if not re.fullmatch(r"[A-Za-z_]\w*(\([\w, ]*\))?", name, re.ASCII):
            raise OptionError(f"'{name}' cannot be a macro's name")
        if name in defines and name in undefines:
            raise OptionError(f"the macro '{name}' is both defined and undefined")
        if "\n" in defines.get(name, ""):
            raise OptionError(f"the value of the macro '{name}' must be one line")
