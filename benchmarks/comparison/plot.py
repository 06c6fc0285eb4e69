"""Draws the shaders that each optimiser helps and hurts, as plain SVG."""

import math
from collections.abc import Iterator
from itertools import groupby

from comparison.measurements import THROUGHPUT, Measured

_WIDTH, _HEIGHT = 760, 320  # of one panel
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 740, 60, 275
_COLOURS = {"rewriter": "#0072b2", "spirv-opt": "#d55e00"}  # distinct with any colour vision
_MOST_TICKS = 8


def plot(panels: dict[str, list[Measured]]) -> str:
    """Return an SVG image with a panel for each title, one below the other."""
    size = f'width="{_WIDTH}" height="{_HEIGHT * len(panels)}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">',
        f'<rect {size} fill="white"/>',
    ]
    for number, (title, shaders) in enumerate(panels.items()):
        lines += [f'<g transform="translate(0 {number * _HEIGHT})">', *_panel(title, shaders), "</g>"]
    return "\n".join([*lines, "</svg>\n"])


def _panel(title: str, shaders: list[Measured]) -> Iterator[str]:
    changes = {name: sorted(100 * (x.ratio(name, THROUGHPUT) - 1) for x in shaders) for name in _COLOURS}
    ticks = _ticks([change for series in changes.values() for change in series])

    def height(change: float) -> int:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (change - ticks[0]) / (ticks[-1] - ticks[0]))

    yield _text(_LEFT, 24, f"{title}: change in {THROUGHPUT} (lower is better)", 'font-weight="bold"')
    for tick in ticks:
        yield f'<path d="M{_LEFT} {height(tick)}H{_RIGHT}" stroke="{"#ddd" if tick else "#666"}"/>'
        yield _text(_LEFT - 8, height(tick) + 4, f"{tick:+}%" if tick else "0", 'text-anchor="end"')
    for number, (name, series) in enumerate(changes.items()):
        colour, steps = _COLOURS[name], _steps([height(change) for change in series])
        legend = f"{name}: {sum(x < 0 for x in series)} helped, {sum(x > 0 for x in series)} hurt"
        yield f'<path d="{steps}" fill="none" stroke="{colour}" stroke-width="2"/>'
        yield _text(_LEFT + 260 * number, 44, legend, f'fill="{colour}"')
    caption = f"{len(shaders)} shaders, from the most helped to the most hurt by each optimiser"
    yield _text((_LEFT + _RIGHT) // 2, _BOTTOM + 26, caption, 'text-anchor="middle"')


def _ticks(changes: list[float]) -> range:
    """Round percentages that span the changes, and both sides of zero."""
    low, high = min(-1, *changes), max(1, *changes)
    least = max(1, (high - low) / _MOST_TICKS)
    power = 10 ** int(math.log10(least))
    step = next(power * x for x in (1, 2, 5, 10) if power * x >= least)
    return range(math.floor(low / step) * step, math.ceil(high / step) * step + 1, step)


def _steps(heights: list[int]) -> str:
    """A path in which each height has an equal share of the width."""
    path, done = f"M{_LEFT} {heights[0]}", 0
    for height, equals in groupby(heights):
        done += len(list(equals))
        path += f"V{height}H{_LEFT + (_RIGHT - _LEFT) * done / len(heights):.1f}"
    return path


def _text(x: int, y: int, content: str, style: str) -> str:
    return f'<text x="{x}" y="{y}" {style}>{content}</text>'
