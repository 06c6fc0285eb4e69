"""The macros that a compiler defines before it reads a file."""

from collections.abc import Set

Version = tuple[int, str]  # a number, and a profile that may be empty

# These give a number wherever they are used, but compilers differ on whether `defined` sees them.
COMPUTED = ("__LINE__", "__FILE__", "__VERSION__")
DEFAULT_VERSIONS = (100, 110)  # of a file with no `#version`, on ES and on the desktop
_PROFILES = ("GL_core_profile", "GL_compatibility_profile", "GL_es_profile")


def macros_of(version: Version) -> dict[str, str | None]:
    """Return the macros that a version settles: each with its value, or None if it is undefined."""
    number, profile = version
    is_es = profile == "es"
    macros = {"__VERSION__": str(number), "GL_ES": "1" if is_es else None, **dict.fromkeys(_PROFILES)}
    if number >= (300 if is_es else 130):
        macros["GL_FRAGMENT_PRECISION_HIGH"] = "1"
    # By the specification, a compiler also defines the macro of each other profile that it has. glslang
    # does not, and never defines `GL_es_profile`.
    if is_es and number >= 300:
        del macros["GL_es_profile"]
    elif not is_es and number >= 150:
        macros["GL_core_profile"] = macros["GL_compatibility_profile"] = "1"
        if profile != "compatibility":
            del macros["GL_compatibility_profile"]
    return macros


def is_up_to_driver(name: str) -> bool:
    """Return whether the driver or the API decides on a macro, so that `--resolve` leaves it open."""
    return name == "VULKAN" or (name.startswith("GL_") and name not in _PROFILES)


def implied_version(words: Set[str]) -> Version | None:
    """Return the version that a file with no `#version` is taken to have, if its words show one."""
    if "mainImage" in words:  # Shadertoy
        return 300, "es"
    return None if words.isdisjoint(("highp", "mediump", "lowp")) else (100, "es")
