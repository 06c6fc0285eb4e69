"""SPIR-V modules to IR and back."""
