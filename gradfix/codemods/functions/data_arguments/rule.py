"""GF106."""

import ast
from collections.abc import Iterator

from gradfix.analysis.functions import context_calls, is_stub, never_has_gradient, output_counts, takes_gradients
from gradfix.analysis.gradients import Sources, may_be_differentiated, records_no_graph, sources_of
from gradfix.analysis.graph import Invocation, classes_of, instance_uses
from gradfix.analysis.memory import edits_parameter
from gradfix.analysis.names import AutogradFunction, class_of_method, external_bases, function_of_method, qualified_name
from gradfix.analysis.syntax import Module, Site, integer, is_name, walk
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.functions._gradient_faults import gradient_faults
from gradfix.codemods.functions.data_arguments.intent import doubt, is_read_out
from gradfix.codemods.functions.data_arguments.routes import Pass, Route, route_of
from gradfix.codemods.functions.saved_scalars.saving import unsavable
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Fix
from gradfix.rewrite.code import replace


@rule("GF106", "data-in-apply", triggers=(".data",), turn=Turn.LATE)
def data_in_apply(module: Module) -> Iterator[Diagnostic]:
    """A tensor is passed to a Function as `.data`, so the gradient that `backward` computes for it is lost.

    `.data` cuts the graph. The parameter behind it is never trained, and nothing says so. The argument is followed
    through variables, views and the project's wrappers of `apply`, and into an `apply` that is passed or looked up.

    Before:

    ```python
    import torch

    class Round(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            return x.round()

        @staticmethod
        def backward(ctx, grad):
            return grad

    weight = torch.randn(3, requires_grad=True)
    Round.apply(weight.data).sum().backward()
    ```

    After:

    ```python
    import torch

    class Round(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            return x.round()

        @staticmethod
        def backward(ctx, grad):
            return grad

    weight = torch.randn(3, requires_grad=True)
    Round.apply(weight).sum().backward()
    ```

    The fix is unsafe where the cut may be deliberate or needed: the tensor gets a gradient by another path, is tied to
    another layer's or is named like a target; the result also goes to NumPy, is made a leaf or is cached; the tensor is
    saved and then updated; the optimizers get only some parameters; or it may be no tensor at all.
    Write `.detach()` to show that a cut is meant. The fix waits until the Function has no GF104, GF110 or GF111 fault,
    which `.data` may have hidden.

    Left alone: a Function with no `backward` or none for that input, one that edits that input, a result that is never
    differentiated, and the `data` field of other objects.
    """
    if not module.project.ever_mentions("Function") and not module.project.ever_mentions("InplaceFunction"):
        return
    for node in module.attributes("data"):
        route = route_of(module, node)
        passes = [backward for backward in route.passes if _loses_gradient(*backward)]
        if passes and (diagnostic := _diagnose(module, node, route, passes)):
            yield diagnostic


def _loses_gradient(application: Invocation, argument: ast.expr) -> bool:
    function, call = application.applies, Site(application.module, application.call)
    if not function or not function.backward or is_stub(function.backward.node) or _is_outside_any_graph(call):
        return False
    parameter = application.parameter_for(argument)
    edited = parameter or (function.forward.node.args.vararg if function.forward else None)
    if edited and (edits_parameter(application.function, edited) or _is_marked_dirty(function, edited)):
        return False
    position = _position(application, argument)
    return not never_has_gradient(function, position) and may_be_differentiated(call)


def _is_outside_any_graph(call: Site) -> bool:
    method = call.module.function_of(call.node)
    is_in_backward = method and method.name == "backward" and function_of_method(Site(call.module, method))
    return bool(is_in_backward) or records_no_graph(call)


def _is_marked_dirty(function: AutogradFunction, parameter: ast.arg) -> bool:
    calls = function.forward.context_calls("mark_dirty") if function.forward else []
    return any(is_name(given, parameter.arg) for call in calls for given in call.args)


def _position(application: Invocation, argument: ast.expr) -> int:
    assert application.applies and application.applies.forward
    parameter, parameters = application.parameter_for(argument), application.applies.forward.parameters
    if parameter in parameters:
        return parameters.index(parameter)
    return application.call.args.index(argument) if argument in application.call.args else len(parameters)


def _diagnose(module: Module, data: ast.Attribute, route: Route, passes: list[Pass]) -> Diagnostic | None:
    tensor = Site(module, data.value)
    sources = sources_of(tensor)
    if not _may_be_tensor(tensor) or not (sources.trainable or sources.unknown) or is_read_out(tensor):
        return None
    functions = [caller.applies for caller, _ in passes if caller.applies]
    problem = (
        f"`.data` cuts `{module.brief(data.value)}` off from the gradient that `{functions[0].name}` computes for it"
    )
    if any(map(_would_raise, functions)):
        return Diagnostic(data, f"{problem}; repair that Function first, then drop `.data`.")
    doubts = [
        *(doubt(tensor, invocation, invocation.parameter_for(argument), sources) for invocation, argument in passes),
        _technical_doubt(tensor, sources, route, passes),
    ]
    edits = replace(module, data, "{}", data.value)
    if reason := next(filter(None, doubts), None):
        return Diagnostic(
            data, f"{problem}, but {reason}; drop it, or write `.detach()` if that is meant.", Fix.unsafe(edits)
        )
    return Diagnostic(data, f"{problem}.", Fix.safe(edits))


def _may_be_tensor(site: Site) -> bool:
    is_record = any(
        not any("Tensor" in base or "Parameter" in base for base in external_bases(place)) for place in classes_of(site)
    )
    values = values_of(*site)
    return values.seen_as(Kind.TENSOR) or (values.seen_as(Kind.UNKNOWN) and not is_record)


def _would_raise(function: AutogradFunction) -> bool:
    """Whether the Function has a fault that shows only once an input needs a gradient."""
    assert function.backward
    owner = function_of_method(function.backward.site)
    takes_all = all(takes_gradients(function.backward, length) for length in output_counts(function))
    return (
        not takes_all
        or any(unsavable(*saving) for saving in context_calls(function, "save_for_backward"))
        or bool(owner and gradient_faults(owner))
    )


def _technical_doubt(tensor: Site, sources: Sources, route: Route, passes: list[Pass]) -> str | None:
    is_tensor = values_of(*tensor).certainly(Kind.TENSOR, Kind.NONE)
    if not (is_tensor or _is_listed_parameter(sources) or _is_input_of_a_stacked_layer(tensor)):
        return "it may be no tensor"
    if route.has_other_uses or len(route.passes) > len(passes):
        return "the detached tensor has other uses"
    if any(isinstance(argument, ast.Starred) for _, argument in passes):
        return "its place among the arguments is not known"
    if any(_refuses_gradient(*backward) for backward in passes):
        return "the Function asserts that it needs no gradient"
    if any(_may_save_a_number(invocation) for invocation, _ in passes):
        return "the Function saves a value that may be no tensor, which would then raise"
    return None


def _refuses_gradient(application: Invocation, argument: ast.expr) -> bool:
    """Whether an `assert`, or an `if` that raises, tests `needs_input_grad` for this input or its `requires_grad`."""
    function, parameter = application.applies, application.parameter_for(argument)
    assert function
    for method in filter(None, (function.forward, function.backward)):
        for node in walk(method.node):
            is_guard = isinstance(node, ast.Assert) or (
                isinstance(node, ast.If) and isinstance(node.body[0], ast.Raise)
            )
            for part in walk(getattr(node, "test", node)) if is_guard else ():
                match part:
                    case ast.Subscript(ast.Attribute(_, "needs_input_grad"), index):
                        if integer(index) in (None, _position(application, argument)):
                            return True
                    case ast.Attribute(ast.Name(name), "requires_grad") if parameter and name == parameter.arg:
                        return True
    return False


def _is_listed_parameter(sources: Sources) -> bool:
    """An item of an `nn.ParameterList` or `nn.ParameterDict`."""
    names = {qualified_name(module, node.func) for module, node in sources.trail if isinstance(node, ast.Call)}
    return bool(names) and not sources.unknown and names <= {"torch.nn.ParameterList", "torch.nn.ParameterDict"}


def _is_input_of_a_stacked_layer(tensor: Site) -> bool:
    """What `nn.Sequential` passes from one layer to the next is a tensor, unless the project packs sequences."""
    module, node = tensor
    method = module.function_of(node)
    cls = class_of_method(module, method) if method and method.name == "forward" else None
    if not cls or not values_of(*tensor).seen_as(Kind.TENSOR) or module.project.has_name("pack_padded_sequence"):
        return False
    takers = [(use.module, use.module.call_taking(use.node)) for use in instance_uses(cls)]
    return any(call and qualified_name(where, call.func) == "torch.nn.Sequential" for where, call in takers)


def _may_save_a_number(application: Invocation) -> bool:
    """Whether an input of unknown kind, for which `backward` returns `None`, is saved."""
    function = application.applies
    assert function and function.forward
    saved = [given for _, call in context_calls(function, "save_for_backward") for given in call.args]
    return any(
        any(is_name(part, parameter.arg) for part in saved)
        and not values_of(function.forward.module, parameter).seen_as(Kind.TENSOR, Kind.NONE)
        and never_has_gradient(function, position)
        for position, parameter in enumerate(function.forward.parameters)
    )
