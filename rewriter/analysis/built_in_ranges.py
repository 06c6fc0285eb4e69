"""The ranges that OpenGL and Vulkan guarantee of built-in inputs, which go by their SPIR-V names.

Some that look bounded are not. A vertex or instance index is any 32 bits, `FragCoord.z` leaves [0, 1] under
an unrestricted depth range, and `PointCoord` does where a pixel's centre lies outside the point.
`CullMaskKHR` is whatever was passed to the trace, though only eight bits of that cull anything.
"""

import math
from collections.abc import Sequence

from rewriter.ir import intervals
from rewriter.ir.intervals import Interval, Range
from rewriter.ir.types import FLOAT, INT, UINT, Type

WorkgroupSize = Sequence[int | None]  # None where only the pipeline will know
UNKNOWN_SIZE = (None, None, None)

_COUNT = Interval(1, UINT.limits[1])
_FRACTION = Interval(0.0, 1.0)
_PIXEL = Interval(0.0, 2.0**31 - 128)  # the floats that a signed 32-bit coordinate can reach
_IN_EVERY_COMPONENT = {
    "NumWorkgroups": _COUNT,
    "NumSubgroups": _COUNT,
    "LaunchSizeKHR": _COUNT,
    "SubgroupSize": Interval(1, 128),
    "SubgroupLocalInvocationId": Interval(0, 127),
    "SampleId": Interval(0, INT.limits[1]),
    "SamplePosition": _FRACTION,
    "TessCoord": _FRACTION,
    "InvocationId": Interval(0, INT.limits[1]),
    "PatchVertices": Interval(1, INT.limits[1]),
    "ViewIndex": Interval(0, 31),
    "DeviceIndex": Interval(0, 31),
    "InstanceCustomIndexKHR": Interval(0, 2**24 - 1),
    "HitKindKHR": Interval(0, 255),
}


def built_in_range(name: str, type_: Type, workgroup: WorkgroupSize = UNKNOWN_SIZE) -> Range:
    """Return the range of a built-in input that is declared with this type, or () if nothing is known."""
    range_ = _guaranteed(name, type_.size, workgroup) if type_.is_numeric else []
    is_float = any(isinstance(x.low, float) for x in range_)
    if len(range_) != type_.size or not (type_.kind == "float" if is_float else type_.is_integer):
        return ()
    return tuple(intervals.fitted(x, type_) for x in range_)


def uniform_components(name: str, workgroup: WorkgroupSize) -> list[int]:
    """Return the components of a built-in input that are the same throughout a workgroup of this size."""
    if name == "WorkgroupId":
        return [0, 1, 2]
    is_id = name in ("GlobalInvocationId", "LocalInvocationId")
    return [at for at, length in enumerate(workgroup) if is_id and length == 1]


def _guaranteed(name: str, size: int, workgroup: WorkgroupSize) -> list[Interval]:
    lengths = [x if x and x > 0 else math.inf for x in workgroup]
    match name:
        case "LocalInvocationId":
            return [Interval(0, x - 1) for x in lengths]
        case "LocalInvocationIndex":
            return [Interval(0, math.prod(lengths) - 1)]
        case "FragCoord":
            return [_PIXEL, _PIXEL, intervals.unknown(FLOAT), intervals.unknown(FLOAT)]
    return [_IN_EVERY_COMPONENT[name]] * size if name in _IN_EVERY_COMPONENT else []
