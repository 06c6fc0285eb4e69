"""Bodies in the IR's text, over a few inputs, for the tests of frequency, pressure and placement."""

from rewriter.analysis.dominance import Region
from rewriter.ir.text.parser import parse_functions
from rewriter.ir.validate import validate

DECLARATIONS = """
input @u: bool uniform
input @w: bool uniform
input @n: i32 uniform
input @size: i32 uniform compile_time
input @k: f32x4 uniform
input @p: bool
input @q: bool
input @i: i32
input @x: f32x4
output @out: f32x4
output @whole: i32
declare @sample() -> f32x4 kind(texture)
"""


def region_of(text):
    """The body, whose statements are separated by semicolons or by lines."""
    lines = text.replace(";", "\n").replace("{", "{\n").replace("}", "\n}")
    [function] = [x for x in parse_functions(f"{DECLARATIONS}function @main() {{\n{lines}\n}}") if x.body]
    validate(function, function.body)
    return Region(function.body)
