"""GF423. An attribute that became a parameter because an operation returned its input."""

import ast
from collections.abc import Iterator

from gradfix.analysis.syntax import Module, is_name
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.codemods.runs import errors
from gradfix.codemods.runs.crashes import crashes
from gradfix.rewrite.code import call_method


@rule("GF423", "accidental-parameter")
def accidental_parameter(module: Module) -> Iterator[Diagnostic]:
    """A run died storing a tensor in a Module's attribute that an earlier call had made a parameter.

    In evaluation, `F.dropout` now returns the very parameter that it is given, and storing that registers it. The next
    training step then fails, as in weight-dropped LSTMs. The stored value gets `.clone()`, which keeps its gradient and
    is never a parameter.
    """
    for crash in crashes(module, errors.NOT_A_PARAMETER):
        match crash.node, module.parent(crash.node):
            case ast.Call(function, [_, _, value]), _ if is_name(function, "setattr"):
                pass
            case ast.Attribute(), ast.Assign([_], value):
                pass
            case _:
                continue
        message = f"`{module.brief(value)}` is sometimes a parameter, which the Module then takes for one of its own."
        yield from crash.repaired(message, call_method(module, value, "clone"))
