"""The values that a Function saves and PyTorch will not take."""

import ast

from gradfix.analysis.functions import Context, context_from, is_adapter, saving_parameters, with_subclasses
from gradfix.analysis.graph import arguments_for, only_runs_as_plain_code, origins
from gradfix.analysis.names import AutogradFunction, find_member, function_around
from gradfix.analysis.syntax import FunctionNode, Module, Site, has_decorator, positional_parameters
from gradfix.codemods.functions.saved_scalars.non_tensors import may_be_non_tensor

# Each way to save, with the method that then reads `saved_tensors`.
READERS = {"save_for_backward": "backward", "save_for_forward": "jvp"}


def unsavable(module: Module, call: ast.Call) -> list[ast.expr]:
    """The arguments of a saving call that are seen to be neither a tensor nor `None`."""
    return [given for given in call.args if may_be_non_tensor(Site(module, given))]


def shared_context(parameter: Site, reader: str) -> Context:
    """The context in all the code that must agree with this parameter's function on what is saved for `reader`."""
    return context_from([parameter], lambda site: _givers(site) + _partners(site, reader))


def _givers(parameter: Site) -> list[Site]:
    """The parameters whose value is passed on to this one."""
    given = [origin for value in arguments_for(parameter) for origin in origins(value) if type(origin.node) is ast.arg]
    return [site for site in given if not ((function := function_around(*site)) and is_adapter(function))]


def _partners(parameter: Site, reader: str) -> list[Site]:
    """The other methods' contexts, in each class that runs this parameter's method."""
    function = function_around(*parameter)
    family = with_subclasses(function) if function else []
    groups = [saving_parameters(relative) + _reading_parameters(relative, reader) for relative in family]
    return [site for group in groups if parameter in group for site in group]


def _reading_parameters(function: AutogradFunction, name: str) -> list[Site]:
    """The context parameter of `backward` or of `jvp`."""
    if name == "backward":
        method = function.backward
        return [Site(method.module, method.context)] if method and method.context else []
    member = find_member(function.cls, name)
    if not member or not isinstance(member.node, FunctionNode):
        return []
    parameters = positional_parameters(member.node)[has_decorator(member.node, "classmethod") :]
    return [Site(member.module, parameter) for parameter in parameters[:1]]


def context_parameter(module: Module, call: ast.Call) -> Site | None:
    """The parameter on which a saving call is made, if that is the context of one of PyTorch's Functions."""
    if not isinstance(call.func, ast.Attribute):
        return None
    owner = Site(module, call.func.value)
    parameters = [origin for origin in origins(owner) if isinstance(origin.node, ast.arg)]
    given = [origin for origin in origins(owner, True) if isinstance(origin.node, ast.arg)]
    functions = filter(None, (function_around(*parameter) for parameter in (*parameters, *given)))
    return parameters[0] if parameters and not all(map(only_runs_as_plain_code, functions)) else None
