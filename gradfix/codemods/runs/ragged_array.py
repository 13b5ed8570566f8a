"""GF422. An array of sequences that differ in length."""

import ast
from collections.abc import Iterator

from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Module,
)
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.codemods.runs import errors
from gradfix.codemods.runs.crashes import crashes
from gradfix.rewrite.code import expression
from gradfix.rewrite.lists import add_arguments, named


@rule("GF422", "ragged-array")
def ragged_array(module: Module) -> Iterator[Diagnostic]:
    """A run died making a NumPy array of sequences that differ in length.

    NumPy used to make an array of objects by itself, and now has to be told: the call gets `dtype=object`.
    """
    for crash in crashes(module, errors.RAGGED):
        call = crash.node
        is_plain = (
            not crash.failure.follows_a_cut and isinstance(call, ast.Call) and len(call.args) == 1 and not call.keywords
        )
        if (
            isinstance(call, ast.Call)
            and is_plain
            and qualified_name(module, call.func) in ("numpy.array", "numpy.asarray")
        ):
            edits = add_arguments(module, call, named(module, "dtype", expression(module, "object")))
            yield from crash.repaired(f"`{module.brief(call)}` is given sequences of different lengths.", edits)
