"""How GLSL spells types."""

from rewriter.ir.types import BOOL, DOUBLE, FLOAT, INT, UINT, Type

# An element type's name, and the prefix of its vectors and matrices.
_ELEMENTS = {FLOAT: ("float", ""), DOUBLE: ("double", "d"), INT: ("int", "i"), UINT: ("uint", "u")}
_ELEMENTS[BOOL] = ("bool", "b")
_SIZED = {
    Type(kind, bits): (f"{kind}{bits}_t", f"{kind[0]}{bits}")
    for kind in ("float", "int", "uint")
    for bits in (8, 16, 32, 64)
    if (kind, bits) != ("float", 8)
}
_WIDTHS = (2, 3, 4)


def _spellings(element: Type, scalar: str, prefix: str) -> dict[str, Type]:
    names = {scalar: element} | {f"{prefix}vec{rows}": element.shaped(rows) for rows in _WIDTHS}
    if element.kind == "float":
        names |= {f"{prefix}mat{order}": element.shaped(order, order) for order in _WIDTHS}
        names |= {f"{prefix}mat{c}x{r}": element.shaped(r, c) for c in _WIDTHS for r in _WIDTHS}
    return names


TYPES: dict[str, Type] = {
    name: type_
    for element, (scalar, prefix) in (*_ELEMENTS.items(), *_SIZED.items())
    for name, type_ in _spellings(element, scalar, prefix).items()
}
_NAMES = {type_: name for name, type_ in reversed(TYPES.items())}


def type_name(type_: Type) -> str:
    """Return GLSL's name for a type, with any array sizes."""
    sizes = ""
    while type_.kind == "array":
        sizes += f"[{type_.rows or ''}]"
        type_ = type_.item
    return (_NAMES[type_] if type_.is_numeric else type_.name) + sizes
