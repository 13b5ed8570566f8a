"""GF107."""

import ast
from collections.abc import Iterator

from gradfix.analysis.functions import is_adapter, is_stub
from gradfix.analysis.graph import callees, classes_of, comes_from, constructions, goes_to, invocations, members
from gradfix.analysis.names import (
    autograd_function,
    class_of_method,
    class_of_self,
    external_bases,
    find_member,
    is_nn_module,
    meanings,
    relatives,
)
from gradfix.analysis.syntax import Module, Site, called_name, last_name, positional_parameters, walk
from gradfix.codemods.rule import Diagnostic, rule


@rule("GF107", "backward-on-module", triggers=("def backward",))
def backward_on_module(module: Module) -> Iterator[Diagnostic]:
    """An `nn.Module` defines a `backward` that nothing calls.

    Autograd calls `backward` on a `torch.autograd.Function` only. For a Module it differentiates `forward`, so the
    gradient below is zero. Move both methods into a Function and call its `apply` from the Module, or delete
    `backward`. The first changes the gradients that the program has always had, so this is left to you.

    Example:

    ```python
    from torch import nn

    class Binarize(nn.Module):
        def forward(self, x):
            return x.sign()

        def backward(self, grad):
            return grad.clamp(-1, 1)
    ```

    A `backward` that the project calls or registers as a hook is left alone, as in an invertible layer. So is one that
    starts a backward pass, as in a training wrapper, and a stub.
    """
    for method in module.nodes(ast.FunctionDef):
        cls = class_of_method(module, method) if method.name == "backward" else None
        if cls and _computes_gradients(method) and _is_plain_module(cls) and not _is_used(cls, Site(module, method)):
            yield Diagnostic(
                method,
                "Autograd never calls the `backward` of an `nn.Module` and differentiates `forward` instead; "
                "move both into a `torch.autograd.Function`, or delete this method.",
            )


def _computes_gradients(method: ast.FunctionDef) -> bool:
    names = [parameter.arg for parameter in positional_parameters(method) if parameter.arg != "self"]
    called = {last_name(part.func) for part in walk(method) if isinstance(part, ast.Call)}
    takes_gradient = bool(names or method.args.vararg) and not any("loss" in word for word in names[:1])
    return takes_gradient and "backward" not in called and not is_stub(method)


def _is_plain_module(cls: Site) -> bool:
    """Another library's base class may call `backward` itself."""
    if not is_nn_module(cls):
        return False
    libraries = {base.partition(".")[0] for base in external_bases(cls)}
    has_forward = any(find_member(relative, "forward") for relative in relatives(cls))
    is_layer = has_forward or external_bases(cls) != ["torch.nn.Module"]
    return is_layer and libraries <= {"torch", "builtins", "abc", "typing"}


def _is_used(cls: Site, method: Site) -> bool:
    family = set(relatives(cls))
    if invocations(method):
        return True
    modules = cls.project.modules_mentioning("backward")
    reads = [(home, node) for home in modules for node in home.attributes("backward")]
    reads = [(home, node) for home, node in reads if not home.contains(method.node, node)]
    if any(_may_mean(home, node, family) for home, node in reads):
        return True
    owners = [Site(home, node.value) for home, node in reads if not home.call_of(node)]
    owners += [owner for module in modules for owner in _asked_by_name(module)]
    return any(not family.isdisjoint(classes_of(layer)) for owner in owners for layer in _layers_behind(owner))


def _asked_by_name(module: Module) -> Iterator[Site]:
    """The objects of each `getattr` that this file's string "backward" reaches."""
    names = [Site(module, node) for node in module.nodes(ast.Constant) if node.value == "backward"]
    for home, name, _ in (end for start in names for end in goes_to(start).ends):
        if (call := home.call_taking(name)) and called_name(call) == "getattr":
            yield Site(home, call.args[0])


def _layers_behind(value: Site) -> Iterator[Site]:
    """What a value may be, also as an item of a `ModuleList`, a `Sequential` or a subclass of one."""
    for place in comes_from(value).steps:
        if not place.slots:
            yield place.site
        elif (cls := class_of_self(*place.site)) or called_name(place.node) == "Sequential":
            for module, call in constructions(cls) if cls else [place.site]:
                for given in getattr(call, "args", ()):
                    items = Site(module, given.value if isinstance(given, ast.Starred) else given)
                    yield from members(items) or [items]


def _may_mean(module: Module, node: ast.Attribute, family: set[Site]) -> bool:
    if classes := classes_of(Site(module, node.value)):
        return not family.isdisjoint(classes)
    call = module.call_of(node)
    if not call or not call.args or callees(module, call) or _is_in_adapter(module, node):
        return not family.isdisjoint(meanings(module, node.value))
    # A tensor's `backward` returns nothing, and is not given a loss.
    return not isinstance(module.parent(call), ast.Expr) or "loss" in (last_name(call.args[0]) or "")


def _is_in_adapter(module: Module, node: ast.AST) -> bool:
    cls = module.enclosing(node, ast.ClassDef)
    function = autograd_function(Site(module, cls)) if cls else None
    return function is not None and is_adapter(function)
