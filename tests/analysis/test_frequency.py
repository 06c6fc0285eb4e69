import pytest

from rewriter.analysis.frequency import statement_frequencies
from rewriter.analysis.uniformity import Uniformity
from rewriter.ir.program import Store
from tests.support.bodies import region_of

S = "store @out = @x"


@pytest.mark.parametrize(
    ("text", "of_stores"),
    [
        (f"if @u {{{S}}} else {{{S}}}; {S}", [1 / 2, 1 / 2, 1]),
        (f"if @p {{{S}}} else {{{S}}}; {S}", [3 / 4, 3 / 4, 1]),
        (f"%0: bool = eq @n, 0; if %0 {{{S}}} else {{{S}}}", [1 / 4, 3 / 4]),
        (f"%0: bool = eq @n, 0; %1: bool = not %0; if %1 {{{S}}} else {{{S}}}", [3 / 4, 1 / 4]),
        (f"%0: bool = ne @i, 0; if %0 {{{S}}} else {{{S}}}", [15 / 16, 7 / 16]),
        (f"if @u {{return}}; {S}", [1 / 2]),
        (f"loop for {{if @u {{break}}; {S}; if @w {{continue}}; {S}}} step {{{S}}}; {S}", [8, 4, 8, 1]),
        (f"loop do {{if @u {{break}}; {S}; break}} step {{}}", [1]),
    ],
)
def test_how_often_each_store_runs(text, of_stores):
    body = region_of(text)
    frequencies = statement_frequencies(body, Uniformity(body.block), {})
    assert [frequencies[x.order] for x in body.points() if isinstance(x.statement, Store)] == of_stores
