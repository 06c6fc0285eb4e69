"""The GLSL preprocessor, set up as the settings ask."""

from rewriter.driver.settings import Settings, listed
from rewriter.glsl.syntax.includes import Includes
from rewriter.glsl.syntax.preprocessor import Preprocessor


def given_macros(settings: Settings) -> tuple[dict[str, str], list[str]]:
    """The macros that `-D` defines, with their values, and those that `-U` undefines."""
    defines = settings.options.get("defines") or {}
    undefines = listed(settings.options.get("undefines", ()))
    return {name: str(value) for name, value in defines.items()}, undefines


def preprocessor_for(settings: Settings, includes: Includes) -> Preprocessor:
    """A preprocessor that knows the given macros, and has read the preludes."""
    preprocessor = Preprocessor(*given_macros(settings), includes, settings.options.get("resolve", False))
    for prelude in settings.preludes:
        preprocessor.read(prelude)
    return preprocessor
