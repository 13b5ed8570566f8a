"""GF119. Tensors that autograd does not see, because a container holds them."""

import ast
from collections.abc import Iterator

from gradfix.analysis.functions import (
    LIST,
    gradients_for,
    has_all_callers_in_sight,
    is_stub,
    result_lengths,
    takes_gradients,
    written_methods,
)
from gradfix.analysis.gradients import any_tracked, paths_from, runs_untracked
from gradfix.analysis.graph import Place, applications, applications_in, goes_to, members, origins
from gradfix.analysis.names import AutogradFunction, is_torch_call
from gradfix.analysis.syntax import Module, Site, called_name, is_target, last_name
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import replace
from gradfix.rewrite.lists import list_to_tuple

_GIVE_CONTAINERS = ("list", "tuple", "parameters", "ParameterList", "chunk", "split", "unbind")
_TAKE_ANY_SEQUENCE = ("len", "sum", "zip", "enumerate", "list")


@rule("GF119", "tensors-in-container", turn=Turn.LATE)
def tensors_in_container(module: Module) -> Iterator[Diagnostic]:
    """Tensors enter a Function in a tuple or list, or leave it in a list or dictionary.

    Autograd looks inside no argument, and inside no result but a tuple. The tensors silently get no gradient through
    the Function. A returned list becomes a tuple:

    Before:

    ```python
    from torch.autograd import Function

    class Halves(Function):
        @staticmethod
        def forward(ctx, x):
            return [x / 2, x / 2]

        @staticmethod
        def backward(ctx, first, second):
            return (first + second) / 2

    left, right = Halves.apply(hidden)
    ```

    After:

    ```python
    from torch.autograd import Function

    class Halves(Function):
        @staticmethod
        def forward(ctx, x):
            return (x / 2, x / 2)

        @staticmethod
        def backward(ctx, first, second):
            return (first + second) / 2

    left, right = Halves.apply(hidden)
    ```

    The fix is unsafe if a caller may need a list, or gives a result to NumPy.
    A container among the arguments is reported where `backward` returns
    something for it: pass the tensors one by one. That starts a gradient which the program never had.
    """
    for application in applications_in(module):
        function = application.applies
        assert function and function.forward
        for parameter in function.forward.parameters if function.backward else ():
            given = application.argument_for(parameter)
            if given and gradients_for(function, parameter) and _is_container(module, given):
                items = members(Site(module, given)) or [Site(module, given)]
                is_tensor = any(values_of(*item).seen_as(Kind.TENSOR) for item in items)
                is_tracked = any_tracked(items)
                if (is_tracked or (is_tensor and is_tracked is None)) and not runs_untracked(module, given):
                    yield Diagnostic(
                        given,
                        f"Autograd does not look inside `{module.brief(given)}`, so its tensors silently get no "
                        f"gradient from `{function.name}`; pass them one by one.",
                    )
    for function, forward in written_methods(module, "forward"):
        for ending in forward.returns if function.backward and not is_stub(function.backward.node) else ():
            if ending.value and result_lengths(Site(module, ending.value)) == {LIST}:
                yield _returned_list(function, module, ending.value)
            elif ending.value and _is_table_of_tensors(module, ending.value):
                problem = f"`{function.name}.forward` returns a dictionary, so its tensors silently leave the graph"
                yield Diagnostic(ending.value, f"{problem}; return a tuple.")


def _is_table_of_tensors(module: Module, value: ast.expr) -> bool:
    is_table = all(isinstance(node, ast.Dict) for _, node in origins(Site(module, value)))
    return is_table and any(values_of(*item).seen_as(Kind.TENSOR) for item in members(Site(module, value)))


def _is_container(module: Module, value: ast.expr) -> bool:
    """What is a tensor on another path has been told apart by a test, which is not followed."""
    if isinstance(value, ast.Name) and values_of(module, value).seen_as(Kind.TENSOR):
        return False
    sources = [node for _, node in origins(Site(module, value), True)]
    displays = ast.Tuple | ast.List | ast.ListComp | ast.Dict
    return any(
        isinstance(node, displays) or (isinstance(node, ast.Call) and last_name(node.func) in _GIVE_CONTAINERS)
        for node in sources
    )


def as_tuple(module: Module, value: ast.expr) -> list[Edit]:
    return list_to_tuple(module, value) if isinstance(value, ast.List) else replace(module, value, "tuple({})", value)


def _returned_list(function: AutogradFunction, module: Module, value: ast.expr) -> Diagnostic:
    assert function.backward
    problem = f"`{function.name}.forward` returns a list, so its tensors silently leave the graph"
    if isinstance(value, ast.List):
        fits = takes_gradients(function.backward, len(value.elts))
    else:
        fits = len(function.backward.parameters) > 1 or bool(function.backward.node.args.vararg)
    if not fits:
        return Diagnostic(value, f"{problem}; return a tuple, and take a gradient for each item in `backward`.")
    results = [goes_to(application.site) for application in applications(function)]
    uses = [use for result in results for use in (*result.ends, *result.lost)]
    is_safe = has_all_callers_in_sight(function) and all(map(_takes_a_tuple, uses))
    is_safe = is_safe and not any(paths_from(application.site).reaches_numpy for application in applications(function))
    return Diagnostic(value, f"{problem}.", (Fix.safe if is_safe else Fix.unsafe)(as_tuple(module, value)))


def _takes_a_tuple(place: Place) -> bool:
    """With `slots`, it is a list of results that is used, and `sum` would join them."""
    module, use, slots = place
    match parent := module.parent(use):
        case ast.Subscript(_, index):
            return not is_target(parent) and not isinstance(index, ast.Slice)
        case ast.Call(func):
            return is_torch_call(module, parent) or ast.unparse(func) in (("len",) if slots else _TAKE_ANY_SEQUENCE)
        case ast.Starred():
            return not slots or called_name(module.call_taking(use)) in ("zip", "chain")
        case ast.Assign(targets):
            return not any(isinstance(target, ast.Attribute) for target in targets)  # its readers are out of sight
    return isinstance(parent, ast.For | ast.comprehension)
