"""The types of values."""

from typing import NamedTuple

NUMERIC_KINDS = ("float", "int", "uint", "bool")


class Type(NamedTuple):
    """A scalar, vector or matrix of a numeric kind; or an array, struct, opaque handle or void."""

    kind: str
    bits: int = 32
    rows: int = 1  # a vector's components, or an array's length (0 if unknown)
    columns: int = 1
    name: str = ""
    members: tuple[tuple[str, "Type"], ...] = ()  # a struct's fields, or an array's one item type
    precisions: tuple[int, ...] = ()  # of a struct's fields

    @property
    def is_numeric(self) -> bool:
        """Whether it is a scalar, vector or matrix, of numbers or of bools."""
        return self.kind in NUMERIC_KINDS

    @property
    def is_scalar(self) -> bool:
        """Whether it is one number or bool."""
        return self.rows == 1 and self.kind in NUMERIC_KINDS

    @property
    def is_vector(self) -> bool:
        """Whether it is one column of two or more components."""
        return self.rows > 1 and self.columns == 1 and self.kind in NUMERIC_KINDS

    @property
    def is_matrix(self) -> bool:
        """Whether it has two or more columns."""
        return self.columns > 1

    @property
    def is_sized_array(self) -> bool:
        """Whether it is an array of known length, whose items can be listed."""
        return self.kind == "array" and self.rows > 0

    @property
    def is_integer(self) -> bool:
        """Whether its components are integers, signed or unsigned."""
        return self.kind in ("int", "uint")

    @property
    def size(self) -> int:
        """The number of components of a numeric type."""
        return self.rows * self.columns

    @property
    def element(self) -> "Type":
        """The type of one component of a numeric type."""
        return Type(self.kind, self.bits)

    @property
    def item(self) -> "Type":
        """The type that indexing gives: an array's item, a matrix's column or a vector's component."""
        if self.kind == "array":
            return self.members[0][1]
        return self.shaped(self.rows) if self.is_matrix else self.element

    @property
    def innermost(self) -> "Type":
        """The type that an array of arrays finally holds. Any other type is its own."""
        return self.item.innermost if self.kind == "array" else self

    @property
    def length(self) -> int:
        """The number of items."""
        return self.columns if self.is_matrix else self.rows

    @property
    def limits(self) -> tuple[int, int]:
        """The least and greatest value of an integer or bool."""
        if self.kind == "int":
            return -(1 << self.bits - 1), (1 << self.bits - 1) - 1
        return 0, 1 if self.kind == "bool" else (1 << self.bits) - 1

    def shaped(self, rows: int, columns: int = 1) -> "Type":
        """Return the type with the same components, in that many rows and columns."""
        return Type(self.kind, self.bits, rows, columns)

    def shaped_like(self, other: "Type") -> "Type":
        """Return the type with the same components, in the shape of the other."""
        return Type(self.kind, self.bits, other.rows, other.columns)

    def array(self, length: int) -> "Type":
        """Return the type of an array of this type. A length of 0 means that it is unknown."""
        return Type("array", rows=length, members=(("", self),))


FLOAT = Type("float")
DOUBLE = Type("float", 64)
INT = Type("int")
UINT = Type("uint")
BOOL = Type("bool")
VOID = Type("void", name="void")
