"""Algebraic simplification of a DAG of pure values, by rounds of procedural rewrites and saturation."""
