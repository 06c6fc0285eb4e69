"""`rewriter.optimize`: a whole shader in, and a cheaper one out."""

import os
from collections.abc import Iterable, Mapping

from rewriter.egraph.budget import budget_for
from rewriter.errors import OptionError, SourceError, did_you_mean
from rewriter.files import is_spirv, read_file
from rewriter.results import Optimized
from rewriter.settings import ONE_AT_A_TIME, Path, listed, load_settings
from rewriter.source import Source
from rewriter.spirv.environments import LATEST_VERSIONS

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
    strip_debug: bool = False,
    target_env: str | None = None,
    exact: bool = False,
    keep: str | Iterable[str] = (),
    assume: str | Iterable[str] = (),
    target: Path = "scalar",
    rules: Path | Iterable[Path] = (),
    default_rules: bool = True,
    disable: Path | Iterable[Path] = (),
    effort: str = "normal",
    explain: bool = False,
    verify: bool = False,
) -> Optimized:
    """A cheaper shader, from GLSL text, from the bytes of GLSL or SPIR-V, or from a `Path` to either.

    docs/api.md describes the options. Bad input raises a subclass of `RewriterError`.
    """
    if isinstance(shader, os.PathLike):
        path = os.fsdecode(shader)
        shader, filename = read_file(path), filename or path
    name = filename or "<shader>"
    if "\0" in name:
        raise OptionError("a file's name cannot hold a NUL character")
    data = _encoded(shader, name) if isinstance(shader, str) else shader
    if len(data) > LARGEST_SOURCE:
        raise SourceError(f"'{name}' is larger than {LARGEST_SOURCE >> 20} MiB, which is the limit")
    latest = None if target_env is None else _latest_version_in(target_env)
    assumptions = [Source("<assume>", x) for x in listed(assume)]
    with ONE_AT_A_TIME:
        budget = budget_for(effort, is_question=False)
        settings = load_settings(exact, keep, target, rules, default_rules, disable, budget, explain, verify)
        # Neither format pays for the other's modules.
        if is_spirv(data, name):
            from rewriter.module_rewrite import SpirvOptions, rewrite_module

            return rewrite_module(
                data, name, settings, SpirvOptions(strip_debug, latest, target == "size", assumptions)
            )
        from rewriter.shader_rewrite import GlslOptions, rewrite_shader

        macros = {name: str(int(x) if isinstance(x, bool) else x) for name, x in (defines or {}).items()}
        options = GlslOptions(
            stage, resolve, macros, listed(undefines), listed(include_dirs), listed(prelude), assumptions
        )
        return rewrite_shader(data, name, settings, options)


def _encoded(text: str, filename: str) -> bytes:
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError as error:
        printable = Source(filename, text.encode(errors="replace").decode())
        raise SourceError("half of a surrogate pair is not a character", printable.at(error.start)) from None


def _latest_version_in(environment: str) -> tuple[int, int]:
    if environment not in LATEST_VERSIONS:
        hint = did_you_mean(environment, LATEST_VERSIONS) or "; expected one such as vulkan1.3 or spv1.6"
        raise OptionError(f"there is no target environment '{environment}'{hint}")
    return LATEST_VERSIONS[environment]
