"""Equality saturation and extraction. Only this package imports egglog.

A *stand-in* is a node that the extractor may use in place of another, but never the reverse. It is how an
e-graph, whose classes are symmetric, holds a one-way rewrite such as `exp(log(x))` to `x`.
"""
