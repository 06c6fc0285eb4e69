"""The names of the passes, as `--explain` prints them and `--dump-ir` takes them."""

PASS_NAMES = (
    "split",
    "promote",
    "propagate",
    "reuse",
    "dead-code",
    "inline",
    "localise",
    "assume",
    "position",
    "decide",
    "unwrap",
    "copies",
    "unroll",
    "if-to-select",
    "intrinsics",
    "algebra",
    "approximate",
)
