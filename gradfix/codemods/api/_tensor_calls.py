"""Tells the calls of a tensor's method from those of other objects, and when arguments may be reordered."""

import ast
import re
from collections.abc import Collection, Iterator

from gradfix.analysis.age import is_defined_in_project, is_fallback
from gradfix.analysis.graph import callees, classes_of, origins
from gradfix.analysis.names import External, Package, meanings
from gradfix.analysis.syntax import Module, Site, last_name, walk
from gradfix.analysis.values import Kind, values_of

_STATEFUL = re.compile(r"rand|normal|uniform|bernoulli|multinomial|sample|dropout|next|pop|read|_$")


def is_tensor_method(module: Module, call: ast.Call, is_torch_only: bool) -> bool:
    """Whether the receiver is a tensor. That goes without evidence if only PyTorch has a method that is called so."""
    if not isinstance(call.func, ast.Attribute):
        return False
    receiver = call.func.value
    if any(isinstance(symbol, External | Package) for symbol in meanings(module, receiver)):
        return False
    if is_torch_only and not is_defined_in_project(module, call.func.attr):
        return not is_fallback(module, call)
    return _is_tensor(module, receiver, call.func.attr) and not is_fallback(module, call)


def _is_tensor(module: Module, receiver: ast.expr, method: str) -> bool:
    values = values_of(module, receiver)
    if not values.seen_as(Kind.TENSOR) or not values.certainly(Kind.TENSOR, Kind.UNKNOWN, Kind.NONE, Kind.NUMBER):
        return False
    sources = [
        source for source in origins(Site(module, receiver), True) if not isinstance(source.node, ast.arg | ast.Name)
    ]
    if any(values_of(*source).certainly(Kind.TENSOR) for source in sources):
        return True
    # Only its other uses speak for a tensor, and a replay buffer has a `size()` as well as an `add(a, b)`.
    is_instance = any(isinstance(node, ast.Call) and (last_name(node.func) or "")[:1].isupper() for _, node in sources)
    return not (is_instance or classes_of(Site(module, receiver)) or is_defined_in_project(module, method))


def method_calls(module: Module, names: Collection[str]) -> Iterator[tuple[ast.Call, ast.Attribute]]:
    return ((call, attribute) for attribute in module.attributes(*names) if (call := module.call_of(attribute)))


def can_reorder(module: Module, *operands: ast.expr) -> bool:
    """Whether the order of evaluation does not matter, as it does when two operands draw random numbers."""
    return sum(_may_have_effects(module, passed) for passed in operands) < 2


def _may_have_effects(module: Module, node: ast.expr) -> bool:
    calls = [part for part in walk(node) if isinstance(part, ast.Call)]
    return any(_STATEFUL.search(last_name(call.func) or "_") or callees(module, call) for call in calls)
