"""Compares rewriter with `spirv-opt -O`, by the statistics of a driver's compiler."""
