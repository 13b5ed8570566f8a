"""GF237."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import library_calls
from gradfix.analysis.syntax import Module, has_unpacking, last_name
from gradfix.codemods.api._tensor_calls import can_reorder, is_tensor_method, method_calls
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.lists import named, set_arguments

# The old positional arguments of each overload. A word is a scalar's keyword, and `_` is a tensor.
_SUMS = ("add", "sub")
_ELEMENTWISE = ("addcmul", "addcdiv")
_PRODUCTS = ("addmm", "addmv", "addr", "addbmm", "baddbmm", "sspaddmm")
FUNCTIONS = {
    **dict.fromkeys(_SUMS, ("_ alpha _",)),
    **dict.fromkeys(_ELEMENTWISE, ("_ value _ _",)),
    **dict.fromkeys(_PRODUCTS, ("beta _ _ _", "beta _ alpha _ _")),
}
_METHODS = {
    **dict.fromkeys(_SUMS, ("alpha _",)),
    **dict.fromkeys(_ELEMENTWISE, ("value _ _",)),
    **dict.fromkeys(_PRODUCTS, ("beta _ _", "beta alpha _ _")),
}
METHODS = _METHODS | {f"{name}_": forms for name, forms in _METHODS.items() if name != "sspaddmm"}
_FULL_NAMES = {f"torch.{name}" for name in FUNCTIONS}


@rule(
    "GF237",
    "scalar-first-overload",
    triggers=("add(", "add_(", "sub(", "sub_(", "addc", "addm", "addr(", "addr_(", "addbmm"),
)
def scalar_first_overload(module: Module) -> Iterator[Diagnostic]:
    """A scalar factor is passed before the tensors, in an overload that is deprecated.

    The scalar is `alpha` for `add` and `sub`, `value` for `addcmul` and `addcdiv`, and `beta` and then `alpha` for
    `addmm`, `addmv`, `addr`, `addbmm`, `baddbmm` and `sspaddmm`. Methods called `add` or `sub`, and methods that the
    project also defines, are rewritten only on a value that is seen to be a tensor.

    Before:

    ```python
    average.mul_(beta).add_(1 - beta, grad)
    p.data.addcdiv_(-step, average, scale)
    distance.addmm_(1, -2, x, x.t())
    ```

    After:

    ```python
    average.mul_(beta).add_(grad, alpha=1 - beta)
    p.data.addcdiv_(average, scale, value=-step)
    distance.addmm_(x, x.t(), beta=1, alpha=-2)
    ```
    """
    if any(len(call.args) > 2 for call in module.calls(*FUNCTIONS)):
        for call, name in library_calls(module, _FULL_NAMES):
            if roles := _roles(call, FUNCTIONS[name.removeprefix("torch.")]):
                yield _diagnostic(module, call, roles)
    for call, method in method_calls(module, METHODS):
        roles = _roles(call, METHODS[method.attr])
        if roles and is_tensor_method(module, call, is_torch_only=method.attr not in (*_SUMS, "addr")):
            yield _diagnostic(module, call, roles)


def _roles(call: ast.Call, overloads: tuple[str, ...]) -> list[str] | None:
    if has_unpacking(call) or any(given.arg != "out" for given in call.keywords):
        return None
    if any(isinstance(passed, ast.Constant) and not isinstance(passed.value, int | float) for passed in call.args):
        return None
    return next((roles for name in overloads if len(roles := name.split()) == len(call.args)), None)


def _diagnostic(module: Module, call: ast.Call, roles: list[str]) -> Diagnostic:
    pairs = list(zip(roles, call.args, strict=True))
    tensors = [value for role, value in pairs if role == "_"]
    scalars = {role: value for role, value in pairs if role != "_"}
    keywords = [named(module, role, value) for role, value in scalars.items()]
    edits = set_arguments(module, call, [*tensors, *keywords, *call.keywords])
    keeps_order = all(can_reorder(module, scalar, tensor) for scalar in scalars.values() for tensor in tensors)
    wanted = " and ".join(f"`{role}=`" for role in scalars)
    message = f"Passing a scalar before the tensors of `{last_name(call.func)}` is deprecated; use {wanted}."
    return Diagnostic(call, message, Fix.safe(edits) if keeps_order else Fix.unsafe(edits))
