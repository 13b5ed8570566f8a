"""The values that a Function saves and PyTorch will not take."""

import ast

from gradfix.analysis.functions.contexts import context_from, saving_parameters
from gradfix.analysis.functions.non_tensors import may_be_non_tensor
from gradfix.analysis.graph import only_runs_as_plain_code, origins
from gradfix.analysis.names import AutogradFunction, function_of_method
from gradfix.analysis.syntax import Module, Site

# Each way to save, with the method that then reads `saved_tensors`.
READERS = {"save_for_backward": "backward", "save_for_forward": "jvp"}


def unsavable(module: Module, call: ast.Call) -> list[ast.expr]:
    """The arguments of a saving call that are seen to be neither a tensor nor `None`."""
    return [given for given in call.args if may_be_non_tensor(Site(module, given))]


def saving_calls(function: AutogradFunction) -> list[tuple[Module, ast.Call]]:
    """Each `ctx.save_for_backward(...)` that the Function makes, also in helpers."""
    attributes = context_from(saving_parameters(function)).named("save_for_backward")
    return [(module, call) for module, node in attributes if (call := module.call_of(node))]


def context_parameter(module: Module, call: ast.Call) -> Site | None:
    """The parameter on which a saving call is made, if that is the context of one of PyTorch's Functions."""
    if not isinstance(call.func, ast.Attribute):
        return None
    owner = Site(module, call.func.value)
    parameters = [origin for origin in origins(owner) if isinstance(origin.node, ast.arg)]
    functions = filter(None, map(_function_with, (*parameters, *origins(owner, True))))
    return parameters[0] if parameters and not all(map(only_runs_as_plain_code, functions)) else None


def _function_with(parameter: Site) -> AutogradFunction | None:
    method = parameter.module.function_of(parameter.node) if isinstance(parameter.node, ast.arg) else None
    return function_of_method(Site(parameter.module, method)) if method else None
