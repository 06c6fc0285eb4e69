"""A model of a driver's compiler, which estimates the cycles of a shader once the driver has done its part.

`flatten` inlines, unrolls and promotes; `scalarise` and `peephole` split vectors, fold, and share; `cycles`
selects instructions and adds them up. Nothing that is built here is ever written, so it need not be exact.
"""
