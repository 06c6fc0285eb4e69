"""The names of released rules that are now part of another, which `--disable` and `rules show` accept."""

_MERGED = {
    "dot-skip": [f"dot-skip-{letter}-of-{width}" for width in (2, 3, 4) for letter in "xyzw"[:width]],
    "floor-floor": ["floor-ceil", "floor-of-integer"],
    "ceil-ceil": ["ceil-floor"],
    "mask-keeps-all": ["mask-keeps-shifted"],
    "mask-drops-bits": ["mask-clears-shifted", "mask-drops-shifted"],
    "mask-drops-addend": ["mask-drops-multiple"],
    "select-both": ["select-as-float-and"],
}

PRESENT_NAMES = {former: present for present, names in _MERGED.items() for former in names}
