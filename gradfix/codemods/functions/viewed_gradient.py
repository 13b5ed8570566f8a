"""GF117. `view` on a gradient whose strides the next operation chose."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import LAYOUT_TESTS, is_guarded, is_old
from gradfix.analysis.functions import calls_leading_to, has_plain_signature, tensor_parameters, written_methods
from gradfix.analysis.graph import callees, follow, goes_to, origins
from gradfix.analysis.memory import Alias, mutations, parameter_alias
from gradfix.analysis.names import AutogradFunction, Method, qualified_name, references
from gradfix.analysis.syntax import Module, Site, integer, last_name, walk
from gradfix.analysis.torch_ops import Operation, in_arithmetic, operation_on, operations_with, words
from gradfix.analysis.values import values_of
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import rename

_KEEP_STRIDES = (
    operations_with("new", "conversion", "detached", shape="same") | operations_with("new", shape="broadcast")
) - {"contiguous"}
# The backward pass of these hands on a gradient that is not contiguous.
_MAKE_STRIDES = words("t T mT transpose permute movedim swapaxes einsum cat stack channels_last")


@rule("GF117", "viewed-gradient", triggers=("backward",))
def viewed_gradient(module: Module) -> Iterator[Diagnostic]:
    """`backward` calls `view` on an incoming gradient, which need not be contiguous.

    The gradient has the strides that the following operations give it. Elementwise ones used to make it contiguous, and
    today keep the strides of a later `transpose`, `permute` or `cat`, so `view` raises. `reshape` gives the same view
    wherever `view` works.

    Before, with `--from-torch 1.0`:

    ```python
    from torch.autograd import Function

    class Rows(Function):
        @staticmethod
        def backward(ctx, grad):
            return grad.view(-1, ctx.width)
    ```

    After:

    ```python
    from torch.autograd import Function

    class Rows(Function):
        @staticmethod
        def backward(ctx, grad):
            return grad.reshape(-1, ctx.width)
    ```

    In code that shows no age, a file that uses the Function must have such an operation, and the fix is unsafe
    under a decorator that may change the gradients. `reshape` may copy, so a view that is written to is only reported.
    """
    for function, backward in written_methods(module, "backward"):
        views = [(home, view) for home, view in _views(backward) if _may_merge(home, view)]
        views = [(home, view) for home, view in views if not is_guarded(home, view.call, LAYOUT_TESTS)]
        for home, view in views if views and (is_old(module) or _may_get_strides(function, backward)) else ():
            place, where = (view.call, "") if home is module else (backward.node, f" at {Site(home, view.call).where}")
            problem = f"`{home.brief(view.operand)}` has the strides of an incoming gradient, so `view` may raise"
            if mutations(Alias(home, view.call)):
                yield Diagnostic(place, f"{problem}{where}; make the gradient contiguous first.")
            else:
                make = Fix.safe if is_old(module) or has_plain_signature(backward) else Fix.unsafe
                yield Diagnostic(place, f"{problem}{where}.", make(reshaped(home, view.call)))


def reshaped(module: Module, view: ast.Call) -> list[Edit]:
    assert isinstance(view.func, ast.Attribute)
    return rename(module, view.func, view.func.attr.replace("view", "reshape"))


def _views(backward: Method) -> Iterator[tuple[Module, Operation]]:
    module = backward.module
    gradients = [parameter_alias(module, parameter) for parameter in tensor_parameters(backward)]
    ends = [end for gradient in gradients for end in goes_to(gradient.site, _with_same_strides, gradient.slots).ends]
    for home, node in dict.fromkeys(end.site for end in ends if not end.slots):
        if (view := operation_on(home, node)) and view.name in ("view", "view_as"):
            yield home, view


def _with_same_strides(module: Module, node: ast.AST) -> ast.AST | list[ast.AST] | None:
    if operation := operation_on(module, node):
        return operation.call if operation.name.removesuffix("_") in _KEEP_STRIDES else None
    if module.attribute_of(node) == "data":
        return module.parent(node)
    if call := module.call_taking(node):
        return None if any(not helper.applies for helper in callees(module, call)) else []
    if isinstance(module.parent(node), ast.Return):
        return []
    return in_arithmetic(module, node, ast.Mult, ast.Div, ast.Add, ast.Sub)


def _may_merge(module: Module, view: Operation) -> bool:
    """Adding dimensions of size 1 to a vector, or viewing as another element type, needs no layout."""
    sizes = view.call.args
    is_padded = len(sizes) > 1 and sum(integer(size) != 1 for size in sizes) <= 1
    given = [origin for size in sizes for origin in origins(Site(module, size))]
    is_cast = any(
        (qualified_name(*size) or "").startswith("torch.") or last_name(size.node) == "dtype" for size in given
    )
    return not is_padded and not is_cast and values_of(module, view.operand).rank not in (0, 1)


def _definitions_used(code: Site) -> list[Site]:
    names = [Site(code.module, node) for node in walk(code.node) if last_name(node)]
    return [origin for name in names for origin in origins(name) if isinstance(origin.node, ast.FunctionDef)]


def _hands_on_contiguous(module: Module, code: ast.AST) -> bool:
    """Whether the result of a `contiguous()` in a decorator goes to a function that came as a parameter."""
    methods = [method for method in module.attributes("contiguous") if module.contains(code, method)]
    # The helper or lambda that makes the copies may also be mapped over the arguments.
    makers = [Site(module, module.enclosing(method, ast.Lambda) or method) for method in methods]
    makers += references(Site(module, code)) if methods else ()
    copies = [Site(module, call) for method in methods if (call := module.call_of(method))]
    copies += [Site(home, call) for home, maker in makers if (call := home.call_taking(maker))]
    steps = [step for copy in copies for step in goes_to(copy).steps]
    called = [Site(home, call.func) for home, node, _ in steps if (call := home.call_taking(node))]
    return any(isinstance(origin.node, ast.arg) for function in called for origin in origins(function))


def _may_get_strides(function: AutogradFunction, backward: Method) -> bool:
    """A decorator of `backward` may be seen to make the gradients contiguous."""
    names = [Site(backward.module, getattr(node, "func", node)) for node in backward.node.decorator_list]
    if any(_hands_on_contiguous(*code) for code in follow(names, _definitions_used).steps):
        return False
    users = dict.fromkeys(call.module for call in calls_leading_to(function, with_constructions=True))
    return any(not user.contains(function.node, node) for user in users for node in user.attributes(*_MAKE_STRIDES))
