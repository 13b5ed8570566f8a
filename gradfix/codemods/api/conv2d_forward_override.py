"""GF250."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import silent_fix
from gradfix.analysis.graph import classes_of
from gradfix.analysis.names import (
    class_of_method,
    find_member,
    inherits,
    is_super_call,
    own_member,
    project_lineage,
    qualified_name,
    relatives,
    subclasses,
)
from gradfix.analysis.syntax import (
    Module,
    Site,
    all_parameters,
    has_unpacking,
    last_name,
    positional_parameters,
    unused_name,
    walk,
)
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import expression, rename
from gradfix.rewrite.lists import add_arguments, insert_parameter, named
from gradfix.rewrite.moving import rename_function
from gradfix.rewrite.statements import insert_after

_OLD, _NEW = "conv2d_forward", "_conv_forward"
_RENAMED_IN = (1, 5)
_CONV2D = ("torch.nn.Conv2d", "torch.nn.modules.Conv2d", "torch.nn.modules.conv.Conv2d")
_BRIDGE = f"\ndef {_NEW}(self, input, weight, bias):\n    return self.{_OLD}(input, weight)"


@rule("GF250", "conv2d-forward-override", triggers=(_OLD, _NEW))
def conv2d_forward_override(module: Module) -> Iterator[Diagnostic]:
    """A `Conv2d` subclass overrides `conv2d_forward`, which PyTorch no longer calls.

    `Conv2d.forward` now calls `_conv_forward(input, weight, bias)`. The old override is skipped without a word, along
    with any custom Function in it, and the layer is a plain convolution.

    Before:

    ```python
    from torch import nn

    class SignConv(nn.Conv2d):
        def conv2d_forward(self, input, weight):
            return super().conv2d_forward(input, weight.sign())
    ```

    After:

    ```python
    from torch import nn

    class SignConv(nn.Conv2d):
        def _conv_forward(self, input, weight, bias):
            return super()._conv_forward(input, weight.sign(), self.bias)
    ```

    Where other code uses or overrides the method, it keeps its name and a `_conv_forward` that calls it is added.
    Calls of the removed method are rewritten too, and a `_conv_forward` from before the `bias` parameter gains it.
    A class whose own `forward` does not go through `Conv2d.forward` keeps its method.
    """
    for method in module.nodes(ast.FunctionDef):
        cls = class_of_method(module, method) if method.name in (_OLD, _NEW) else None
        if cls and _is_called_by_conv2d(cls):
            yield from _old_override(cls, method) if method.name == _OLD else _override_without_bias(cls, method)
    for node in module.attributes(_OLD, _NEW):
        if (call := module.call_of(node)) and not _is_probed(module):
            yield from _old_call(module, call, node)


def _is_called_by_conv2d(cls: Site) -> bool:
    return any(inherits(relative, _CONV2D) and _runs_conv2d_forward(relative) for relative in (cls, *subclasses(cls)))


def _runs_conv2d_forward(cls: Site) -> bool:
    forwards = [found for relative in project_lineage(cls) if (found := own_member(relative, "forward"))]
    return all(_calls(definition.node, "forward") for definition in forwards)


def _calls(method: ast.AST, name: str) -> list[ast.Attribute]:
    return [part for part in walk(method) if isinstance(part, ast.Attribute) and part.attr == name]


def _old_override(cls: Site, method: ast.FunctionDef) -> Iterator[Diagnostic]:
    module = cls.module
    if find_member(cls, _OLD, skip_own=True) or find_member(cls, _NEW):
        return
    problem = f"`Conv2d` no longer calls `{_OLD}`, so this override is skipped"
    parameters = positional_parameters(method)
    takes_two = len(parameters) - len(method.args.defaults) <= 3 and (len(parameters) >= 3 or method.args.vararg)
    goes_back = _calls(method, "forward") or any(not is_super_call(call.value) for call in _calls(method, _NEW))
    if goes_back or not takes_two or _has_unrelated_caller(cls):
        yield Diagnostic(method, f"{problem}; override `{_NEW}(self, input, weight, bias)` instead.")
    elif len(all_parameters(method)) == 3 == len(parameters) and not method.args.defaults and not _is_used(cls, method):
        yield Diagnostic(method, f"{problem}.", Fix.safe(rename_function(module, method, _NEW), _add_bias(cls, method)))
    else:
        edits = insert_after(module, method, _BRIDGE)
        # A method that the project calls by itself may be no override at all.
        fix = silent_fix(module, _RENAMED_IN, edits) if _is_called(cls) else Fix.safe(edits)
        yield Diagnostic(method, f"{problem}.", fix)


def _has_unrelated_caller(cls: Site) -> bool:
    """Whether a relative calls `self._conv_forward` for the plain convolution, and would now get the override."""
    return any(not is_super_call(call.value) for relative in relatives(cls) for call in _calls(relative.node, _NEW))


def _is_called(cls: Site) -> bool:
    uses = [node for module in cls.project.modules_mentioning(_OLD) for node in module.attributes(_OLD)]
    return any(not is_super_call(node.value) and last_name(node.value) != "Conv2d" for node in uses)


def _is_used(cls: Site, method: ast.FunctionDef) -> bool:
    if any(own_member(relative, _OLD) for relative in subclasses(cls)):
        return True
    uses = [(other, node) for other in cls.project.modules_mentioning(_OLD) for node in other.attributes(_OLD)]
    return not all(_reaches_conv2d(module, node) for module, node in uses)


def _add_bias(cls: Site, method: ast.FunctionDef) -> list[Edit]:
    name = unused_name(cls.module, "bias", method)
    return insert_parameter(cls.module, method, name, positional_parameters(method)[-1])


def _override_without_bias(cls: Site, method: ast.FunctionDef) -> Iterator[Diagnostic]:
    if len(all_parameters(method)) == 3 == len(positional_parameters(method)) and not method.args.defaults:
        name = unused_name(cls.module, "bias", method)
        yield Diagnostic(
            method,
            f"`Conv2d` now passes the bias to `{_NEW}`, which does not take it.",
            Fix.safe(insert_parameter(cls.module, method, f"{name}=None", positional_parameters(method)[-1])),
        )


def _is_probed(module: Module) -> bool:
    """Whether the file chooses between the old and the new method."""
    probed = [getattr(name, "value", None) for call in module.calls("hasattr", "getattr") for name in call.args[1:2]]
    return _OLD in probed or _NEW in probed or bool(module.mentions("__version__"))


def _reaches_conv2d(module: Module, node: ast.Attribute) -> bool:
    """Whether `owner.method` is looked up in PyTorch's class."""
    if qualified_name(module, node.value) in _CONV2D:
        return True
    if is_super_call(node.value):
        cls = module.enclosing(node, ast.ClassDef)
        family = [Site(module, cls), *subclasses(Site(module, cls))] if cls else []
        is_conv = any(inherits(relative, _CONV2D) for relative in family)
        return is_conv and not find_member(family[0], node.attr, skip_own=True)
    if classes := classes_of(Site(module, node.value)):
        is_overridden = any(own_member(relative, node.attr) for cls in classes for relative in relatives(cls))
        return not is_overridden and all(inherits(relative, _CONV2D) for relative in classes)
    definitions = [
        definition for other in module.project.modules_mentioning(_OLD) for definition in other.nodes(ast.FunctionDef)
    ]
    return (
        node.attr == _OLD
        and not qualified_name(module, node)
        and not any(definition.name == _OLD for definition in definitions)
    )


def _old_call(module: Module, call: ast.Call, method: ast.Attribute) -> Iterator[Diagnostic]:
    is_unbound = qualified_name(module, method.value) in _CONV2D
    passes_two = len(call.args) + len(call.keywords) == 2 + is_unbound and not has_unpacking(call)
    if (method.attr == _NEW and not passes_two) or not _reaches_conv2d(module, method):
        return
    problem = f"`Conv2d.{_OLD}` was removed" if method.attr == _OLD else f"`Conv2d.{_NEW}` now takes the bias too"
    layer = _layer(module, call, method.value, is_unbound) if passes_two else None
    if not layer:
        yield Diagnostic(method, f"{problem}; call `{_NEW}(input, weight, bias)`.")
        return
    bias = expression(module, "{}.bias", layer)
    added = add_arguments(module, call, named(module, "bias", bias) if call.keywords else bias)
    yield Diagnostic(method, f"{problem}.", Fix.safe(rename(module, method, _NEW), added))


def _layer(module: Module, call: ast.Call, owner: ast.expr, is_unbound: bool) -> str | None:
    """The code of the layer whose method is called, if it can be written twice."""
    if is_super_call(owner):
        function = module.function_of(call)
        return next((parameter.arg for parameter in positional_parameters(function)), None) if function else None
    layer = call.args[0] if is_unbound and call.args else owner
    return None if any(isinstance(part, ast.Call) for part in walk(layer)) else ast.unparse(layer)
