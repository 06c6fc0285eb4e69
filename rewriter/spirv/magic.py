"""Recognises SPIR-V by its magic number, without loading the rest of the package."""

from typing import Literal

MAGIC = 0x07230203


def byte_order_of(data: bytes) -> Literal["little", "big"] | None:
    """Return the byte order of a SPIR-V module, or None if the data is not one."""
    if data[:4] == MAGIC.to_bytes(4, "little"):
        return "little"
    return "big" if data[:4] == MAGIC.to_bytes(4, "big") else None
