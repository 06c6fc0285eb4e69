"""Runs the IR's validator on what goes into the passes, and on what each of them makes."""

from rewriter.ir.convergence import misplaced_operation
from rewriter.ir.text.printer import print_function
from rewriter.ir.validate import InvalidIR, validate

_FOLD_CONTROL_FLOW = ("propagate", "dead-code", "unwrap", "unroll", "inline")


def _error_in(function, body, dominance):
    try:
        validate(function, body, dominance=dominance)
    except InvalidIR as error:
        return error
    return None


class StageValidator:
    """Checks the stages of a pipeline in order, each body once.

    The SPIR-V reader and inlining may carry a jump in a flag, so that definitions no longer dominate their
    uses. Every other pass must keep dominance where it finds it.
    """

    def __init__(self):
        self._body, self._has_dominance = None, True

    def check(self, function, stage):
        """Raise `AssertionError`, naming the pass, if the stage starts from invalid IR or makes it."""
        if stage.before is not self._body and (error := self._error(function, stage.before, False)):
            raise AssertionError(f"the pass '{stage.name}' was given invalid IR: {error}")
        must_dominate = self._has_dominance and stage.name != "inline"
        if stage.after != stage.before and (error := self._error(function, stage.after, must_dominate)):
            given = print_function(function, stage.before)
            raise AssertionError(
                f"the pass '{stage.name}' made invalid IR: {error}\nIt was given:\n\n{given}"
            )
        if stage.after != stage.before:
            problem = misplaced_operation(
                stage.before, stage.after, may_fold=stage.name in _FOLD_CONTROL_FLOW
            )
            assert not problem, (
                f"in the pass '{stage.name}', {problem}:\n\n{print_function(function, stage.before)}"
            )
        self._body = stage.after

    def _error(self, function, body, must_dominate):
        error = _error_in(function, body, dominance=True)
        self._has_dominance = error is None
        return error if must_dominate or not error else _error_in(function, body, dominance=False)
