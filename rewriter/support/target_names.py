"""The names of the built-in targets, which `--target`, target files and rule files all use."""

BUILT_IN_TARGETS = ("scalar", "vec4", "size")
