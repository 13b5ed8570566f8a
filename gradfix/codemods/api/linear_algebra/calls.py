"""Reads a call of an old function or method, and writes the call that replaces it."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from gradfix.analysis.age import is_old, library_uses
from gradfix.analysis.graph import origins
from gradfix.analysis.syntax import Module, Site, assignment_targets, has_unpacking, integer, keyword
from gradfix.analysis.values import uses_torch, values_of
from gradfix.codemods.api._tensor_calls import is_tensor_method, method_calls
from gradfix.codemods.api.linear_algebra.operands import is_proved_tensor
from gradfix.model import Fix
from gradfix.rewrite.code import Code, Operand, expression
from gradfix.rewrite.imports import spell
from gradfix.rewrite.lists import arguments_of

# Other libraries, and many projects, have methods of these names.
_COMMON_NAMES = {"solve", "eig", "lstsq", "qr", "cholesky", "matrix_rank", "ger"}
_TENSOR_KEYWORDS = {"input2": "a", "u": "a", "lu_data": "lu", "lu_pivots": "pivots", "vec2": "b"}


class Signature(NamedTuple):
    """The old parameters, and the names of the results if they are a pair."""

    tensors: tuple[str, ...]
    options: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()


@dataclass(frozen=True)
class OldCall:
    """`written` lists the arguments as they stand, after the receiver if it is a method."""

    module: Module
    call: ast.Call
    name: str
    signature: Signature
    written: list[ast.expr | ast.keyword]
    is_sure: bool = True

    def graded(self, fix: Fix) -> Fix:
        """A method that may be another library's gets no safe fix."""
        return fix if self.is_sure or not fix.edits else Fix.unsafe(fix.edits)

    def bind(self) -> dict[str, ast.expr] | None:
        """The arguments by parameter; None if `*` hides some or they do not fit, as with `out=`."""
        parameters = (*self.signature.tensors, *self.signature.options)
        positional = [passed for passed in self.written if isinstance(passed, ast.expr)]
        bound = dict(zip(parameters, positional, strict=False))
        for given in self.call.keywords:
            name = (given.arg or "").lower()
            bound[parameters[0] if name == "input" else _TENSOR_KEYWORDS.get(name, name)] = given.value
        fits = len(bound) == len(self.written) and set(self.signature.tensors) <= set(bound) <= set(parameters)
        return bound if fits and not has_unpacking(self.call) else None

    def new(self, function: str | Code, *arguments: Operand, **keywords: Operand | None) -> Code:
        """A call of `torch.function`. Keywords that are None are left out."""
        given = {name: value for name, value in keywords.items() if value is not None}
        holes = ", ".join([*["{}"] * len(arguments), *(f"{name}={{}}" for name in given)])
        callee = spell(self.module, f"torch.{function}", self.call) if isinstance(function, str) else function
        return expression(self.module, f"{{}}({holes})", callee, *arguments, *given.values())

    def rank(self, tensor: ast.expr) -> int | None:
        return values_of(self.module, tensor).rank


def old_uses(module: Module, signatures: Mapping[str, Signature]) -> Iterator[tuple[ast.expr, str, OldCall | None]]:
    """Each function and method from the table, with its name, and its call unless it is used as a value."""
    for node, full_name in library_uses(module, full_names(signatures)):
        name, call = full_name.rpartition(".")[2], module.call_of(node)
        yield node, name, OldCall(module, call, name, signatures[name], arguments_of(call)) if call else None
    for call, method in method_calls(module, signatures):
        signature, is_torch_only = signatures[method.attr], _is_torch_only(module, call, method)
        # A pair has no methods of a tensor.
        is_no_pair = signature.fields and module.attribute_of(call) not in (None, *signature.fields)
        if not is_no_pair and is_tensor_method(module, call, is_torch_only):
            is_sure = is_torch_only or is_old(module) or _is_taken_apart(module, call)
            is_sure = is_sure or is_proved_tensor(module, method.value)
            written = [method.value, *arguments_of(call)]
            yield method, method.attr, OldCall(module, call, method.attr, signature, written, is_sure)


def full_names(signatures: Mapping[str, Signature]) -> set[str]:
    return {f"{home}.{name}" for name in signatures for home in ("torch", "torch.functional")}


def _is_torch_only(module: Module, call: ast.Call, method: ast.Attribute) -> bool:
    if method.attr != "eig":
        return method.attr not in _COMMON_NAMES
    if keyword(call, "eigenvectors"):
        return True
    # Few classes have `eig` as a method, and an object that is made here may be of one.
    is_given = all(isinstance(source.node, ast.arg) for source in origins(Site(module, method.value)))
    fits = not call.keywords and all(isinstance(getattr(passed, "value", None), bool) for passed in call.args)
    return is_given and fits and uses_torch(module.project) and _is_taken_apart(module, call)


def _is_taken_apart(module: Module, call: ast.Call) -> bool:
    is_unpacked = any(isinstance(target, ast.Tuple) for target in assignment_targets(module, call))
    return is_unpacked or integer(getattr(module.parent(call), "slice", None)) in (0, 1)


def flag(node: ast.expr | None, default: bool) -> bool | None:
    """The value of a boolean argument; None if it is computed."""
    if node is None:
        return default
    return bool(node.value) if isinstance(node, ast.Constant) else None
