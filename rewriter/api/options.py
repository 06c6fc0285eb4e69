"""The options of `optimize`, checked, and with the files that they name read in."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from rewriter.driver.settings import ONE_AT_A_TIME, Path, assumptions_in, listed, load_settings
from rewriter.egraph.budget import budget_for
from rewriter.errors import OptionError, did_you_mean
from rewriter.glsl.dialect import STAGES
from rewriter.glsl.syntax.includes import Includes
from rewriter.passes.settings import Settings
from rewriter.spirv.environments import LATEST_VERSIONS
from rewriter.support.files import read_file
from rewriter.support.source import Source, source_from

if TYPE_CHECKING:
    from rewriter.glsl.syntax.preprocessor import Preprocessor


class Options(TypedDict, total=False):
    """docs/api.md describes each."""

    stage: str | None
    defines: Mapping[str, object] | None
    undefines: str | Iterable[str]
    include_dirs: Path | Iterable[Path]
    prelude: Path | Iterable[Path]
    resolve: bool
    strip_debug: bool
    target_env: str | None
    exact: bool
    keep: str | Iterable[str]
    assume: str | Iterable[str]
    target: Path
    rules: Path | Iterable[Path]
    default_rules: bool
    disable: Path | Iterable[Path]
    effort: str
    explain: bool
    verify: bool


class GlslOptions(NamedTuple):
    stage: str | None
    resolve: bool
    defines: Mapping[str, str]
    undefines: list[str]
    include_dirs: list[str]
    preludes: list[Source]
    assumptions: list[Source]

    def preprocessor(self, includes: Includes) -> "Preprocessor":
        """One that has read the preludes."""
        from rewriter.glsl.syntax.preprocessor import Preprocessor

        preprocessor = Preprocessor(self.defines, self.undefines, includes, self.resolve)
        for prelude in self.preludes:
            preprocessor.read(prelude)
        return preprocessor


class SpirvOptions(NamedTuple):
    strips_debug: bool
    latest_version: tuple[int, int] | None  # that the target environment takes
    for_size: bool
    assumptions: list[Source]


class Setup(NamedTuple):
    """It can be pickled, and needs no file on the machine that it is sent to."""

    settings: Settings
    glsl: GlslOptions
    spirv: SpirvOptions
    settles: bool = False  # whether the result is optimised again, until that changes nothing


def load_setup(options: Options) -> Setup:
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument '{name}'{did_you_mean(name, Options.__annotations__)}")
    assumptions = assumptions_in(options.get("assume", ()))
    target, environment = options.get("target", "scalar"), options.get("target_env")
    with ONE_AT_A_TIME:
        settings = load_settings(
            options.get("exact", False),
            options.get("keep", ()),
            target,
            options.get("rules", ()),
            options.get("default_rules", True),
            options.get("disable", ()),
            budget_for(options.get("effort", "normal"), is_query=False),
            options.get("explain", False),
            options.get("verify", False),
        )
    latest = None if environment is None else _latest_version_in(environment)
    spirv = SpirvOptions(options.get("strip_debug", False), latest, target == "size", assumptions)
    return Setup(settings, _glsl_options(options, assumptions), spirv)


def _glsl_options(options: Options, assumptions: list[Source]) -> GlslOptions:
    stage, undefines = options.get("stage"), listed(options.get("undefines", ()))
    if stage is not None and stage not in STAGES:
        hint = did_you_mean(stage, STAGES) or f"; expected {', '.join(STAGES)}"
        raise OptionError(f"there is no stage '{stage}'{hint}")
    given = options.get("defines") or {}
    defines = {name: str(int(x) if isinstance(x, bool) else x) for name, x in given.items()}
    _check_macros(defines, undefines)
    preludes = [source_from(path, read_file(path)) for path in listed(options.get("prelude", ()))]
    folders = listed(options.get("include_dirs", ()))
    return GlslOptions(
        stage, options.get("resolve", False), defines, undefines, folders, preludes, assumptions
    )


def _check_macros(defines: Mapping[str, str], undefines: list[str]) -> None:
    for name in (*defines, *undefines):
        if not re.fullmatch(r"[A-Za-z_]\w*(\([\w, ]*\))?", name, re.ASCII):
            raise OptionError(f"'{name}' cannot be a macro's name")
        if name in defines and name in undefines:
            raise OptionError(f"the macro '{name}' is both defined and undefined")
        if "\n" in defines.get(name, ""):
            raise OptionError(f"the value of the macro '{name}' must be one line")


def _latest_version_in(environment: str) -> tuple[int, int]:
    if environment not in LATEST_VERSIONS:
        hint = did_you_mean(environment, LATEST_VERSIONS) or "; expected one such as vulkan1.3 or spv1.6"
        raise OptionError(f"there is no target environment '{environment}'{hint}")
    return LATEST_VERSIONS[environment]
