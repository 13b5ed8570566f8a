"""Whether code may run a backward pass, and so must keep its graph."""

import ast

from gradfix.analysis.age import is_stated_before
from gradfix.analysis.graph import direct_sources, possible_callees
from gradfix.analysis.names import class_of_method, function_of_method, qualified_name
from gradfix.analysis.syntax import Module, Project, Site, last_name, per_round, walk
from gradfix.analysis.values import Kind, is_set_from_outside, values_of

# From this release on `volatile` does nothing, so code may differentiate what it marks.
IGNORED_SINCE = (0, 4)


def is_backward(module: Module, call: ast.Call) -> bool:
    if (name := last_name(call.func)) == "grad":
        return qualified_name(module, call.func) == "torch.autograd.grad"
    return name in ("backward", "reinforce")


@per_round(on_cycle=())
def backward_calls(project: Project) -> list[Site]:
    found = [(module, name) for name in ("backward", "grad") for module in project.modules_mentioning(name)]
    return [Site(module, call) for module, name in found for call in module.calls(name) if is_backward(module, call)]


@per_round(on_cycle=())
def _differentiating_layers(project: Project) -> list[Site]:
    owners = [Site(module, module.function_of(call) or call) for module, call in backward_calls(project)]
    forwards = [owner for owner in owners if getattr(owner.node, "name", "") == "forward" and class_of_method(*owner)]
    return [forward for forward in forwards if not function_of_method(forward)]


def _may_run(module: Module, call: ast.Call) -> list[Site]:
    """The functions that a call runs. For an unknown receiver, every method of that name; for a model, any layer."""
    if known := possible_callees(module, call):
        return [callee.function for callee in known]
    if qualified_name(module, call.func):
        return []
    layers = [] if is_stated_before(module, IGNORED_SINCE) else _differentiating_layers(module.project)
    if not isinstance(call.func, ast.Attribute) or (layers and direct_sources(Site(module, call.func))):
        return layers
    name = call.func.attr
    is_mode_switch = name in ("train", "eval") and all(isinstance(given, ast.Constant) for given in call.args)
    named = () if is_mode_switch or name == "forward" else functions_named(module.project, name)
    is_layer = named and values_of(module, call.func).certainly(Kind.MODULE)
    return layers if is_layer and not is_set_from_outside(module.project, name) else list(named)


@per_round(on_cycle=())
def functions_named(project: Project, name: str) -> tuple[Site, ...]:
    modules = project.modules_mentioning(name, lambda text: f"def {name}" in text)
    return tuple(Site(home, node) for home in modules for node in home.nodes(ast.FunctionDef) if node.name == name)


@per_round(on_cycle=False)
def may_train(site: Site) -> bool:
    """Whether the code, or what it calls, runs a backward pass or clears a volatile flag."""
    for node in walk(site.node):
        if isinstance(node, ast.Attribute) and node.attr == "volatile" and isinstance(node.ctx, ast.Store):
            if site.module.statement_of(node) is not site.node:
                return True
        elif isinstance(node, ast.Call) and call_may_train(site.module, node):
            return True
    return False


def call_may_train(module: Module, call: ast.Call) -> bool:
    return is_backward(module, call) or any(may_train(callee) for callee in _may_run(module, call))
