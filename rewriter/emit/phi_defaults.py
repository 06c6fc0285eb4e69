"""Sets a phi before its branch or loop, where one edge would only give it a default.

if (p) { x = a; } else { x = 0.0; }   ->   x = 0.0; if (p) { x = a; }
"""

from rewriter.ir.node import Node
from rewriter.ir.operator import VARIABLE
from rewriter.ir.places import base_of, is_dynamic
from rewriter.ir.program import BREAK, Block, Case, Copies, If, Loop, Statement, Switch
from rewriter.ir.skeleton import blocks_of, leading_phis, with_blocks


def hoist_phi_defaults(block: Block) -> list[Statement]:
    """Move the copies that only give phis a default to before their branch or loop."""
    moved: list[Statement] = []
    for statement in block:
        statement = with_blocks(statement, [hoist_phi_defaults(inner) for inner in blocks_of(statement)])
        match statement:
            case If(otherwise=[Copies() as defaults], is_expression=False) if _are_free(defaults):
                moved += [defaults, statement._replace(otherwise=[])]
            case Switch(cases=(*others, Case((None,), [Copies() as defaults, jump]))) if (
                jump is BREAK and _are_free(defaults) and not _has_case_phis(statement)
            ):
                moved += [defaults, statement._replace(cases=(*others, Case((None,), [BREAK])))]
            case Loop():
                # Before the loop's own copies, which its header may take in.
                at = len(moved) - 1 if moved and isinstance(moved[-1], Copies) else len(moved)
                exits: dict[Node, Node] = {}
                body, step = (_without_constant_exits(inner, exits) for inner in blocks_of(statement))
                moved[at:at] = [Copies(exits)]
                moved.append(statement._replace(body=body, step=step))
            case _:
                moved.append(statement)
    return moved


def _has_case_phis(switch: Switch) -> bool:
    return any(leading_phis(case.body) for case in switch.cases)


def _are_free(copies: Copies) -> bool:
    return all(not base_of(value).args and not is_dynamic(value) for value in copies.values.values())


def _without_constant_exits(block: Block, exits: dict[Node, Node]) -> list[Statement]:
    """Take the constant copies out of a loop's test, and add them to `exits`."""
    kept: list[Statement] = []
    for statement in block:
        match statement:
            case If(then=[], otherwise=[Copies(values), jump]) if jump is BREAK and not exits:
                exits.update({phi: x for phi, x in values.items() if not x.args and x.op is not VARIABLE})
                rest = Copies({phi: value for phi, value in values.items() if phi not in exits})
                statement = statement._replace(otherwise=[rest, BREAK])
        kept.append(statement)
    return kept
