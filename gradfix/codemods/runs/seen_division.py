"""GF424. A `/` that a run saw between Python integers."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import python2_fix, shows_python2
from gradfix.analysis.syntax import Module
from gradfix.analysis.values import observed_forms
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.codemods.runs.quotients import Division, as_in_python2, has_divided_integers, may_have_floored


@rule("GF424", "seen-division", triggers=["/"], turn=Turn.LATE)
def seen_division(module: Module) -> Iterator[Diagnostic]:
    """A run saw `/` between Python integers, in code for Python 2.

    That gave an integer, and gives a float now. Where GF310 cannot tell the operands from the source, another option or
    caller may make them floats. So the division becomes a call of a small helper, `old_div`, which is right for both.
    The fix is unsafe if the project only shows signs of Python 2.
    """
    if module.project.settings.guidance.observed is None or not shows_python2(module):
        return
    operations: list[Division] = [*module.nodes(ast.BinOp), *module.nodes(ast.AugAssign)]
    for division in operations:
        if may_have_floored(module, division) and has_divided_integers(module, division):
            # An array or a tensor is updated in place, which an assignment would not do.
            forms = observed_forms(module, division.target) if isinstance(division, ast.AugAssign) else ()
            edits = (
                [] if any(seen.shape or seen.kind == "tensor" for seen in forms) else as_in_python2(module, division)
            )
            message = f"`{module.brief(division)}` divides integers, which rounded down in Python 2."
            yield Diagnostic(division, message, python2_fix(module, edits)) if edits else Diagnostic(division, message)
