"""Tells SPIR-V from text, without loading the rest of the package."""

from typing import Literal

MAGIC = 0x07230203


def byte_order_of(data: bytes) -> Literal["little", "big"] | None:
    """None for what is not SPIR-V."""
    if data[:4] == MAGIC.to_bytes(4, "little"):
        return "little"
    return "big" if data[:4] == MAGIC.to_bytes(4, "big") else None
