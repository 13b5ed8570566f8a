"""GF101: Functions in the style that PyTorch has removed, and migrations of them that stopped halfway."""

import ast
from collections.abc import Iterator

from gradfix.analysis.functions import class_uses, instance_at, is_applied_twice, onward_uses
from gradfix.analysis.graph import origins
from gradfix.analysis.names import (
    AutogradFunction,
    autograd_function,
    autograd_functions,
    classes_meant,
    is_class,
    is_nn_module,
    meanings,
    possible_function_names,
    qualified_name,
)
from gradfix.analysis.syntax import Module, Site, calls_at, last_name
from gradfix.codemods.functions.legacy.common import CODE, NAME
from gradfix.codemods.functions.legacy.constructions import construction_faults, is_ready
from gradfix.codemods.functions.legacy.contexts import outdated_context_use, unbound_contexts
from gradfix.codemods.functions.legacy.conversion import accept_calls, conversion_of, fault_of, is_legacy
from gradfix.codemods.functions.legacy.kept_results import kept_results
from gradfix.codemods.functions.legacy.keywords import skipped_defaults
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import replace

# Up to this many names are quicker to look for in the text than in the tree.
_FEW_NAMES = 100


@rule(CODE, NAME, exclusive=True)
def legacy_function(module: Module) -> Iterator[Diagnostic]:
    """A Function is written or called in the style that PyTorch has removed.

    Calling an instance, `F(a)(x)`, raises "Legacy autograd function with non-static forward method is deprecated".
    gradfix converts the class together with every use of it, in one of two forms.

    **Direct form.** The methods become static, `self` becomes `ctx`, and the constructor's arguments follow the inputs
    (or go before them, if `forward` has optional or `*` inputs). A stored instance becomes `F.apply`.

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

    **Callable form.** The class becomes a plain one that keeps its constructor, state and callers, and can be pickled.
    Two small classes, written once a file, run it. What belongs to one call goes on `ctx`. The finding says why this
    form was needed: state outlives a call, an instance with settings is stored, attributes are used from outside, the
    class or an instance is used as a value, the constructor takes a tensor or is inherited, a caller may not be changed
    or read, or an installable package exports the class. `--keep-callable` forces it. A test such as
    `isinstance(x, Function)` is widened to accept it.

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

    class _Adapter(Function):
        @staticmethod
        def forward(ctx, *args):
            *inputs, ctx.op = args
            return ctx.op.forward(ctx, *inputs)

        @staticmethod
        def backward(ctx, *grad_outputs):
            grads = ctx.op.backward(ctx, *grad_outputs)
            return (*grads, None) if isinstance(grads, tuple) else (grads, None)


    class _CallableFunction:
        \"\"\"Calling an instance runs its `forward` and `backward` as an autograd Function.\"\"\"

        def __call__(self, *inputs):
            return _Adapter.apply(*inputs, self)


    class Ramp(_CallableFunction):
        def __init__(self):
            self.steps = 0

        def forward(self, ctx, x):
            self.steps += 1
            ctx.mask = x > 0
            return x * ctx.mask

        def backward(self, ctx, grad):
            return grad * ctx.mask * self.steps

    ramp = Ramp()
    ```

    A class with no state that may also be run through `apply` stays a Function, and `F()` gives its `apply`, since
    PyTorch warns of an instance. Only where code needs a real instance does it get a `__call__`.

    In both forms, a result that `forward` kept on `self` for `backward` is saved with `save_for_backward`: on `ctx` it
    would keep its own graph alive. It stays there if a caller edits it in place or runs a second backward pass
    without `retain_graph`, or a helper gets the context. If nothing reads it, the assignment goes.

    The rule also finishes half-done migrations: a missing decorator or `ctx`, a leftover `self`, a static class that is
    still constructed, `F(a).apply(x)`, `F.apply(a)(x)`, `F(x)`, a keyword of `apply` that skips a default, a useless
    `__init__`, `saved_variables` and `mark_shared_storage`.

    A legacy `backward` could not be differentiated. If the project uses `create_graph` and the static one would
    silently lose a term, it gets `@once_differentiable`, which keeps the old behaviour.

    A class that is used only through `.forward`, or has a `__call__` of its own, works today and is left alone. So is
    one that lacks only the decorators, and is run both by `apply` and by an instance's `forward`. An instance in
    `nn.Sequential`, or with `register_hook`, is reported.
    """
    names = possible_function_names(module.project)
    if len(names) < _FEW_NAMES and not any(name in module.text for name in names):
        return
    for function in autograd_functions(module):
        yield from list(unbound_contexts(function)) or _class_faults(function)
        yield from outdated_context_use(function)
        yield from kept_results(function)
    called = {last_name(call.func) for call in module.nodes(ast.Call)}
    for call in module.calls(*sorted(names & called)):
        meant = meanings(module, call.func) or filter(is_class, origins(Site(module, call.func)))
        functions = [autograd_function(symbol) for symbol in meant if isinstance(symbol, Site)]
        if functions and functions[0] and not functions[0].adapter:
            yield from construction_faults(functions[0], instance_at(module, call))
    yield from skipped_defaults(module)
    for method in module.attributes("apply"):
        owner = Site(module, method.value)
        if is_applied_twice(owner) and any(
            isinstance(meaning, Site) and autograd_function(meaning) for meaning in meanings(*owner)
        ):
            message = "`apply` returns the result, which cannot be called; give it the inputs at once."
            # The next round turns `F(a)(x)` into what the class needs.
            yield Diagnostic(method, message, Fix.safe(replace(module, method, "{}", method.value)))


def _class_faults(function: AutogradFunction) -> Iterator[Diagnostic]:
    if fault := fault_of(function):
        conversion, uses = conversion_of(function.cls), class_uses(function.cls)
        is_unseen = is_legacy(function) and not uses.instances and conversion.remedy.startswith("make")
        note = f"`{function.name}` has no use in sight; callers outside must switch to `{function.name}.apply(...)`."
        yield Diagnostic(
            function.node, f"`{function.name}` {fault}; {conversion.remedy}.", conversion.fix, note * is_unseen
        )
    elif is_ready(function) and any(
        _stands_beside_modules(escape) or _is_called_as_instance(escape) for escape in class_uses(function.cls).escapes
    ):
        message = f"`{function.name}` is passed on to be used like a Module, and calling an instance of it raises."
        yield Diagnostic(function.node, message, Fix.safe(accept_calls(function)))


def _stands_beside_modules(use: Site) -> bool:
    """Whether a class is one choice among `nn.Module` classes, so that it is built and called like them."""
    module, node = use
    parent = module.parent(node)
    others = [child for child in ast.iter_child_nodes(parent) if child is not node]
    return isinstance(parent, ast.Dict | ast.List | ast.Tuple | ast.IfExp) and any(
        (qualified_name(module, other) or "").removeprefix("torch.nn.")[:1].isupper()
        or any(map(is_nn_module, classes_meant(module, other)))
        for other in others
    )


def _is_called_as_instance(cls: Site) -> bool:
    """Whether a class that is used as a value at this place is seen to be constructed, and the instance called."""
    return any(calls_at(onward_uses(Site(*made))) for made in calls_at(onward_uses(cls)))
