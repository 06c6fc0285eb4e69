from rewriter.analysis.positions import position_feeders, position_roots
from rewriter.ir.node import apply
from rewriter.ir.operators.arithmetic import ADD, MUL
from rewriter.ir.program import INPUT, OUTPUT, RESULT, Call, Function, Return, Store, Variable, result
from rewriter.ir.types import FLOAT, VOID


def test_a_callee_feeds_the_position_through_its_result():
    x = Variable("x", FLOAT, INPUT).leaf
    square, double, placed = apply(MUL, FLOAT, x, x), apply(ADD, FLOAT, x, x), result(FLOAT)
    position, colour = Variable("position", FLOAT, OUTPUT), Variable("colour", FLOAT, OUTPUT)
    position.is_position = True
    place, main = Function("place", Variable("", FLOAT, RESULT)), Function("main", Variable("", VOID, RESULT))
    place.body = [Store(colour.leaf, double), Return(square)]
    main.body = [Call(placed, place, (), ()), Store(position.leaf, placed)]

    feeders = position_feeders({place: place.body, main: main.body})

    assert feeders == {place.returns}
    assert not place.returns.is_position
    assert position_roots(place, place.body, feeders) == [square]
    assert position_roots(place, place.body, set()) == []
    assert position_roots(main, main.body, feeders) == [placed]
