import ast
from collections.abc import Iterator

from gradfix.analysis.applications import only_runs_as_plain_code
from gradfix.analysis.classes import find_member, is_super_call
from gradfix.analysis.functions import AutogradFunction, autograd_function, autograd_functions
from gradfix.analysis.legacy.names import possible_function_names
from gradfix.analysis.legacy.uses import Instance, class_uses, family_of, instance_at, stands_beside_modules
from gradfix.analysis.module import Module, Site
from gradfix.analysis.suppressions import may_edit
from gradfix.analysis.symbols import meanings
from gradfix.analysis.tree import has_decorator, last_name, walk
from gradfix.codemods.functions.legacy.common import CODE, NAME, Unfit
from gradfix.codemods.functions.legacy.conversion import accept_calls, conversion_of, fault_of, is_legacy
from gradfix.codemods.functions.legacy.direct import DirectForm, unset_attributes
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.code import rename
from gradfix.rewrite.lists import arguments_of, set_arguments
from gradfix.rewrite.statements import remove_statements

# Up to this many names are quicker to look for in the text than in the tree.
_FEW_NAMES = 100


@rule(CODE, NAME, exclusive=True)
def legacy_function(module: Module) -> Iterator[Diagnostic]:
    """A Function is written or called in the style that PyTorch has removed.

    Calling an instance, `F(a)(x)`, raises "Legacy autograd function with non-static forward method is deprecated".
    gradfix converts the class together with every use of it, in one of two forms.

    **Direct form.** The methods become static, `self` becomes `ctx`, and the constructor's arguments follow the inputs
    (or go before them, if `forward` has optional or `*` inputs). A stored instance becomes `F.apply` or a lambda.

    Before:

    ```python
    from torch.autograd import Function

    class Flip(Function):
        def __init__(self, strength):
            self.strength = strength

        def forward(self, x):
            return x * 1.0

        def backward(self, grad):
            return -self.strength * grad

    y = Flip(0.5)(x)
    ```

    After:

    ```python
    from torch.autograd import Function

    class Flip(Function):
        @staticmethod
        def forward(ctx, x, strength):
            ctx.strength = strength
            return x * 1.0

        @staticmethod
        def backward(ctx, grad):
            return -ctx.strength * grad, None

    y = Flip.apply(x, 0.5)
    ```

    **Callable form.** The class becomes a plain one that keeps its constructor, state and callers, and a small static
    Function runs it. What belongs to one call goes on `ctx`. The finding says why this form was needed: state outlives
    a call, attributes are used from outside, the class or an instance is used as a value, the constructor takes a
    tensor or is inherited, a caller may not be changed, or an installable package exports the class. `--keep-callable`
    forces it. A class with no state that may also be run through `apply` stays a Function and gains a `__call__`.

    Before:

    ```python
    from torch.autograd import Function

    class Ramp(Function):
        def __init__(self):
            self.steps = 0

        def forward(self, x):
            self.steps += 1
            self.mask = x > 0
            return x * self.mask

        def backward(self, grad):
            return grad * self.mask * self.steps

    ramp = Ramp()
    ```

    After:

    ```python
    from torch.autograd import Function

    class Ramp:
        def __init__(self):
            self.steps = 0

        def __call__(self, *inputs):
            return _RampFunction.apply(*inputs, self)

        def forward(self, ctx, x):
            self.steps += 1
            ctx.mask = x > 0
            return x * ctx.mask

        def backward(self, ctx, grad):
            return grad * ctx.mask * self.steps


    class _RampFunction(Function):
        @staticmethod
        def forward(ctx, *args):
            *inputs, ctx.op = args
            return ctx.op.forward(ctx, *inputs)

        @staticmethod
        def backward(ctx, *grad_outputs):
            grads = ctx.op.backward(ctx, *grad_outputs)
            return (*grads, None) if isinstance(grads, tuple) else (grads, None)

    ramp = Ramp()
    ```

    The rule also finishes half-done migrations: a missing decorator or `ctx`, a static class that is still constructed,
    `F(a).apply(x)`, a useless `__init__`, `saved_variables` and `mark_shared_storage`.

    A legacy `backward` could not be differentiated. If the project uses `create_graph` and the static one would
    silently lose a term, it gets `@once_differentiable`, which keeps the old behaviour.

    A class that is used only through `.forward`, or has a `__call__` of its own, works today and is left alone.
    """
    names = possible_function_names(module.project)
    if len(names) < _FEW_NAMES and not any(name in module.text for name in names):
        return
    for function in autograd_functions(module):
        yield from _class_faults(function)
        yield from _outdated_context_use(function)
    called = {last_name(each.func) for each in module.nodes(ast.Call)}
    for call in module.calls(*sorted(names & called)):
        functions = [autograd_function(each) for each in meanings(module, call.func) if isinstance(each, Site)]
        if functions and functions[0] and not functions[0].adapter:
            yield from _construction_faults(functions[0], instance_at(module, call))


def _class_faults(function: AutogradFunction) -> Iterator[Diagnostic]:
    if fault := fault_of(function):
        conversion, uses = conversion_of(function.cls), class_uses(function.cls)
        is_unseen = is_legacy(function) and not uses.instances and conversion.remedy.startswith("make")
        note = f"`{function.name}` has no use in sight; callers outside must switch to `{function.name}.apply(...)`."
        yield Diagnostic(
            function.node, f"`{function.name}` {fault}; {conversion.remedy}.", conversion.fix, note * is_unseen
        )
    elif _is_ready(function) and any(map(stands_beside_modules, class_uses(function.cls).escapes)):
        message = f"`{function.name}` stands among Modules, and calling an instance of it raises."
        yield Diagnostic(function.node, message, Fix.safe(accept_calls(function)))


def _is_ready(function: AutogradFunction) -> bool:
    """Whether the class is sound as a static Function, and cannot be called."""
    forward = function.forward
    return bool(forward and forward.is_static and not function.adapter and not find_member(function.cls, "__call__"))


def _construction_faults(function: AutogradFunction, instance: Instance) -> Iterator[Diagnostic]:
    """An instance of a class whose own finding does not cover this place."""
    faulty = [each for cls in family_of(function.cls) if (each := autograd_function(cls)) and fault_of(each)]
    if any(function.cls.project.is_writable(each.module.path) for each in faulty):
        return
    name = function.name
    if faulty:
        message = f"`{name}` must be converted before it can be used; run gradfix on {function.cls.where} as well."
        yield from [Diagnostic(instance.call, message)] if instance.called or instance.escapes else []
    elif _is_ready(function) and not (instance.attributes and not instance.called and not instance.escapes):
        try:
            if len(meanings(instance.module, instance.call.func)) > 1:
                raise Unfit("the name may mean something else")
            fix = Fix.safe(DirectForm(function).site_edits(instance))
        except Unfit as reason:
            if arguments_of(instance.call) and unset_attributes(function):
                yield Diagnostic(instance.call, f"`{name}` is static, so pass its settings to `apply`: {reason}.")
                return
            if not instance.called and not any(_may_be_called(each) for each in instance.escapes):
                return
            fix = Fix.safe(accept_calls(function)) if may_edit(function.cls, CODE, NAME) else MANUAL
        effect = "calling an instance raises" if instance.called else "constructing it is deprecated"
        yield Diagnostic(instance.call, f"`{name}` is a static Function, and {effect}; use `{name}.apply`.", fix)


def _may_be_called(escape: Site) -> bool:
    parent = escape.module.parent(escape.node)
    return not (isinstance(parent, ast.Call) and getattr(parent.func, "id", "") in ("isinstance", "print", "type"))


def _outdated_context_use(function: AutogradFunction) -> Iterator[Diagnostic]:
    module = function.module
    for method in filter(None, (function.forward, function.backward, function.setup_context)):
        if not function.owns(method):
            continue
        found = []
        for access in method.context_attributes("saved_variables"):
            message = "`saved_variables` is deprecated; it is `saved_tensors` now."
            found.append(Diagnostic(access, message, Fix.safe(rename(module, access, "saved_tensors"))))
        for call in method.context_calls("mark_shared_storage"):
            fix = (
                Fix.safe(remove_statements(module, module.statement_of(call)))
                if isinstance(module.parent(call), ast.Expr)
                else MANUAL
            )
            found.append(Diagnostic(call, "`mark_shared_storage` is deprecated and does nothing.", fix))
        if has_decorator(method.node, "staticmethod") and "super" in module.text and not fault_of(function):
            for call in (
                each
                for each in walk(method.node)
                if isinstance(each, ast.Call) and is_super_call(each) and not each.args
            ):
                fix = Fix.safe(set_arguments(module, call, [function.name, function.name]))
                found.append(Diagnostic(call, "`super()` without arguments raises in a static method.", fix))
        if found and not only_runs_as_plain_code(function):
            yield from found
