"""Whether the optimizers are given only some of a model's parameters."""

import ast
import re

from gradfix.analysis.age import conditions_of
from gradfix.analysis.gradients import Sources, computed_from, paths_from
from gradfix.analysis.graph import classes_of, instance_uses, origins
from gradfix.analysis.names import class_of_method, qualified_name, relatives
from gradfix.analysis.syntax import (
    Fact,
    Module,
    Site,
    called_name,
    facts_of,
    integer,
    passed_values,
)
from gradfix.analysis.torch_ops import PARAMETER_LISTINGS

_OPTIMIZER = re.compile(r"torch\.optim\.[A-Z]\w+")
_NEEDS_GRADIENT = re.compile(r"\w+\.requires_grad(?: (?:==|is) True)?")
_CONTAINERS = ("Sequential", "List", "Dict", "Parallel")


def optimizers_get_a_selection(sources: Sources) -> bool:
    """Whether optimizers get parts of a model, and none is seen to get these sources or a whole model."""
    # The weight of a library's base class is among the unknown ones.
    starts = [*sources.trainable, *(source for source in sources.unknown if not isinstance(source.node, ast.arg))]
    if not starts or any(paths_from(source).reaches_optimizer for source in starts):
        return False
    project = starts[0].project
    modules = dict.fromkeys(module for name in PARAMETER_LISTINGS for module in project.modules_mentioning(name))
    listings = [Site(module, call) for module in modules for call in module.calls(*PARAMETER_LISTINGS)]
    if given := [listing for listing in listings if paths_from(listing).reaches_optimizer]:
        layers = {class_of_method(module, module.function_of(node) or node) for module, node in starts}
        filters = {step: _tests_at(*step) for listing in given for step in paths_from(listing).trail}
        groups = {frozenset(found) for step, found in filters.items() if found and paths_from(step).reaches_optimizer}
        tests = set[Fact]().union(*groups) if _leave_nothing_out(groups) else set()
        return not any(_gives_all(listing, filters, tests) and _may_hold(listing, layers) for listing in given)
    return any(map(_optimizes_attributes, project.modules_mentioning("optim")))


def _leave_nothing_out(groups: set[frozenset[Fact]]) -> bool:
    """Whether every parameter passes all the tests of some group, as with `if`, `elif` and `else`."""
    if not groups or not all(groups):
        return bool(groups)
    shortest = min(groups, key=len)
    test, _ = min(shortest)
    return all(
        _leave_nothing_out({group - {(test, holds)} for group in groups if (test, not holds) not in group})
        for holds in (True, False)
    )


def _optimizes_attributes(module: Module) -> bool:
    """As in `SGD([model.scale])`."""
    made = [call for call in module.nodes(ast.Call) if _OPTIMIZER.fullmatch(qualified_name(module, call.func) or "")]
    steps = [step for call in made for first in passed_values(call)[:1] for step in computed_from(Site(module, first))]
    return any(isinstance(step.node, ast.Attribute) for step in steps)


def _gives_all(listing: Site, filters: dict[Site, list[Fact]], tests: set[Fact]) -> bool:
    """Whether all that `model.parameters()` lists is passed on."""
    trail = paths_from(listing).trail
    # Groups with and without weight decay take what passes a test and what fails it.
    is_filtered = any((test, not holds) not in tests for step in trail for test, holds in filters[step])
    return not is_filtered and not any(isinstance(node, ast.Subscript) for _, node in trail)


def _may_hold(listing: Site, layers: set[Site | None]) -> bool:
    """Whether the listed model may hold one of these classes. None stands for any layer of the project."""
    module, call = listing
    assert isinstance(call, ast.Call)
    model = Site(module, getattr(call.func, "value", call))
    if _is_built_in(model):
        return False
    if not (family := {relative for cls in classes_of(model) for relative in relatives(cls)}):
        # `net[1]` is one layer of several.
        return integer(getattr(model.node, "slice", None)) is None
    return not all(layer and layer not in family and _is_whole_model(layer) for layer in layers)


def _is_built_in(layer: Site) -> bool:
    """Whether it is one of PyTorch's own layers, or a container that is made of such."""
    return all(_makes_built_in(*made) for made in origins(layer))


def _makes_built_in(module: Module, node: ast.AST) -> bool:
    if not isinstance(node, ast.Call) or not (name := qualified_name(module, node.func) or "").startswith("torch.nn."):
        return False
    if not name.endswith(_CONTAINERS):
        return True
    return bool(node.args) and all(type(part) is ast.Call and _is_built_in(Site(module, part)) for part in node.args)


def _is_whole_model(cls: Site) -> bool:
    """Whether its instances are only held in variables, and called there, so that no other model contains one."""
    uses = instance_uses(cls)
    return bool(uses) and all(
        isinstance(node, ast.Name) and (module.call_of(node) or module.attribute_of(node)) for module, node in uses
    )


def _tests_at(module: Module, node: ast.AST) -> list[Fact]:
    """What a parameter must pass to go on from this step. A test of `requires_grad` drops none that matters."""
    tests = [test for loop in getattr(node, "generators", ()) for test in loop.ifs]
    if isinstance(node, ast.Call) and called_name(node) == "filter":
        tests = [getattr(node.args[0], "body", node)]
    facts = [fact for test in tests for fact in facts_of(test, True)]
    if called_name(module.call_taking(node)) == "append" and (loop := module.enclosing(node, ast.For)):
        for test, holds in (found for found in conditions_of(module, node) if module.contains(loop, found[0])):
            # Taken apart, `a or b` would not be the opposite of its `else`.
            is_kept_whole = isinstance(test, ast.BoolOp) and getattr(module.parent(test), "orelse", None)
            facts += [(ast.unparse(test), holds)] if is_kept_whole else facts_of(test, holds)
    return [(test, holds) for test, holds in facts if not (holds and _NEEDS_GRADIENT.fullmatch(test))]
