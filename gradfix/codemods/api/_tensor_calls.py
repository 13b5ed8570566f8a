"""Tells the calls of a tensor's method from those of other objects, and when arguments may be reordered."""

import ast
import re
from collections.abc import Collection, Iterator

from gradfix.analysis.calls import callees
from gradfix.analysis.compatibility import is_fallback
from gradfix.analysis.libraries import is_defined_in_project
from gradfix.analysis.module import Module
from gradfix.analysis.symbols import External, Package, meanings
from gradfix.analysis.tree import last_name, walk
from gradfix.analysis.values import Kind, values_of

_STATEFUL = re.compile(r"rand|normal|uniform|bernoulli|multinomial|sample|dropout|next|pop|read|_$")


def is_tensor_method(module: Module, call: ast.Call, is_torch_only: bool) -> bool:
    """Whether the receiver is a tensor. That goes without evidence if only PyTorch has a method that is called so."""
    if not isinstance(call.func, ast.Attribute):
        return False
    receiver = call.func.value
    if any(isinstance(each, External | Package) for each in meanings(module, receiver)):
        return False
    if is_torch_only and not is_defined_in_project(module, call.func.attr):
        return not is_fallback(module, call)
    values = values_of(module, receiver)
    is_tensor = values.certainly(Kind.TENSOR) or (
        values.seen_as(Kind.TENSOR)
        and values.certainly(Kind.TENSOR, Kind.UNKNOWN, Kind.NONE, Kind.NUMBER)
        and not callees(module, call)
    )
    return is_tensor and not is_fallback(module, call)


def method_calls(module: Module, names: Collection[str]) -> Iterator[tuple[ast.Call, ast.Attribute]]:
    return ((call, each) for each in module.attributes(*names) if (call := module.call_of(each)))


def can_reorder(module: Module, *operands: ast.expr) -> bool:
    """Whether the order of evaluation does not matter, as it does when two operands draw random numbers."""
    return sum(_may_have_effects(module, each) for each in operands) < 2


def _may_have_effects(module: Module, node: ast.expr) -> bool:
    calls = [each for each in walk(node) if isinstance(each, ast.Call)]
    return any(_STATEFUL.search(last_name(each.func) or "_") or callees(module, each) for each in calls)
