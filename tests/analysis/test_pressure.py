import pytest

from rewriter.analysis.pressure import Pressure
from rewriter.analysis.uniformity import Uniformity
from tests.support.bodies import region_of


def pressure_of(text):
    body = region_of(text)
    return Pressure(body, Uniformity(body.block))


@pytest.mark.parametrize(
    ("text", "peak"),
    [
        ("%0: f32x4 = sin @x; store @out = %0; store @out = %0", 4),
        ("%0: f32x4 = sin @x; store @out = %0; store @out = %0; store @out = @x", 8),
        ("%0: f32x4 = sin @x; store @out = %0.wzyx; store @out = %0.wzyx", 4),
        ("store @out = @k; store @out = @k", 0),
        ("%0: f32x4 = sin @k; store @out = %0; store @out = %0", 4),
        ("%0: i32 = add @n, 1; store @whole = %0; store @whole = %0", 1 / 4),
        ("%0: f32x4 = sin @k; if @u {store @out = %0}; if @w {store @out = %0}", 0),
    ],
)
def test_the_peak(text, peak):
    assert pressure_of(text).peak == peak


def test_a_value_that_a_loop_uses_is_live_throughout_it():
    trip = "store @out = %a; %b: f32x4 = call @sample(@i); store @out = %b"
    assert pressure_of(f"%a: f32x4 = call @sample(@x); {trip}").peak == 4
    assert (
        pressure_of(f"%a: f32x4 = call @sample(@x); loop do {{{trip}; if @u {{break}}}} step {{}}").peak == 8
    )


def test_registers_are_free_up_to_the_peak():
    pressure = pressure_of("%a: f32x4 = call @sample(@x); store @out = %a; store @out = @k; store @out = @k")
    assert (pressure.rise(3, 0, 3), pressure.rise(3, 2, 3)) == (3, 0)
    pressure.hold(3, 2, 3)
    assert pressure.rise(3, 2, 3) == 2
