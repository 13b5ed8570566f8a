"""GF132. An in-place write to a parameter with grad mode on."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from gradfix.analysis.age import is_caught, is_old
from gradfix.analysis.gradients import GradMode, computed_from, is_tracked, makes_leaf, runs_untracked, switched_mode
from gradfix.analysis.graph import (
    Mark,
    Trail,
    arguments_for,
    attribute_stores,
    calls_of,
    classes_of,
    destinations,
    direct_sources,
    follow,
    has_unseen_callers,
    origins,
)
from gradfix.analysis.memory import Link, sharing
from gradfix.analysis.names import class_of_self, external_bases, qualified_name, references
from gradfix.analysis.syntax import (
    Module,
    Project,
    Site,
    argument,
    assigned_value,
    body_of,
    is_name,
    is_none,
    is_target,
    is_true,
    last_name,
    reaching,
    same_code,
    walk,
)
from gradfix.analysis.torch_ops import operations_with, words
from gradfix.analysis.values import Kind, imports_library, values_of
from gradfix.codemods.autograd._writes import writes
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.grad_mode import without_grad

_GRADIENT_FLAGS = ("requires_grad", "requires_grad_")
_MAY_COPY = words("reshape reshape_as flatten ravel")
_REORDERINGS = operations_with("view", shape="rank") | operations_with("pieces") | words("T mT expand expand_as")
_OF_RECURRENT = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
_OF_LAYERS = re.compile(r"(weight|bias)(_[ih]h(_l\d+(_reverse)?)?)?")


@rule("GF132", "write-to-leaf", triggers=("torch",), turn=Turn.LATE)
def write_to_leaf(module: Module) -> Iterator[Diagnostic]:
    """A parameter, another leaf that needs a gradient, or a view of one is written in place with grad mode on.

    Old PyTorch let an indexed write, or a write through a view, pass. Today each of them raises.

    Before:

    ```python
    import torch

    head = torch.nn.Conv2d(8, 6, 1)
    priors = head.bias.view(2, 3)
    priors[:, 0] -= 4
    ```

    After:

    ```python
    import torch

    head = torch.nn.Conv2d(8, 6, 1)
    priors = head.bias.view(2, 3)
    with torch.no_grad():
        priors[:, 0] -= 4
    ```

    A leaf that serves as a buffer for computed tensors is only reported: it should need no gradient itself. A frozen
    parameter is left alone, as is a function in new code whose callers are out of sight. Integers that are assigned to
    a leaf's `data` are reported. If the written value needs a gradient, the fix is safe only in old code that freezes
    no tensor. It is unsafe if an index or a `reshape` on the way may have made a copy. A weight that `weight_norm`,
    pruning or a parametrization computes is no leaf.
    """
    no_leaves: set[Site] = set()
    trails = [(write, _trail_to_leaf(Site(module, target), write, no_leaves)) for write, target in writes(module)]
    statements = {module.statement_of(write): (write, trail) for write, trail in reversed(trails) if trail}
    copies = {statement for statement, (_, trail) in statements.items() if _may_be_a_copy(trail)}
    for statement, (write, trail) in statements.items():
        problem = f"`{module.brief(write)}` writes to a leaf that needs a gradient, which raises"
        carries_gradient = any(is_tracked(module, value) for value in _written_values(write))
        if carries_gradient and not _is_parameter(trail.ends[0]):
            yield Diagnostic(write, f"{problem}; make the buffer without `requires_grad`.")
        elif write is statement or isinstance(statement, ast.Expr):
            runs = (list(run) for _, run in groupby(module.block_of(statement), lambda other: other in statements))
            run = next(run for run in runs if statement in run)
            edits = without_grad(module, run)
            # Code out of sight may have frozen or replaced the parameter, and then the write passes a gradient on.
            may_run = carries_gradient or module.project.has_name("functional_call")
            is_doubtful = may_run and (not is_old(module) or (carries_gradient and _freezes_anything(module.project)))
            make = Fix.unsafe if is_doubtful or not copies.isdisjoint(run) else Fix.safe
            yield Diagnostic(write, f"{problem}.", make(edits) if edits else MANUAL)
        else:
            yield Diagnostic(write, f"{problem}; write under `torch.no_grad()`, or compute a new tensor.")
    for store in filter(is_target, module.attributes("data")):
        if _gives_integers_to_leaf(module, store):
            yield Diagnostic(store, "A tensor that needs a gradient now refuses integers as its `data`; keep floats.")


def _gives_integers_to_leaf(module: Module, store: ast.Attribute) -> bool:
    trail = follow([Site(module, store.value)], _to_leaf, until=lambda trail: trail.lost)
    value = assigned_value(module, store)
    if not value or not trail.proves(bool) or is_caught(module, store) or _may_be_frozen(module, list(trail.steps)):
        return False
    dtype = values_of(module, value).dtype
    return dtype is not None and not dtype.is_floating


def _written_values(write: ast.AST) -> list[ast.expr]:
    return write.args if isinstance(write, ast.Call) else [getattr(write, "value", ast.Constant(0))]


def _trail_to_leaf(target: Site, write: ast.AST, no_leaves: set[Site]) -> Trail[Site] | None:
    """`no_leaves` gathers the places that have led nowhere, so that a chain of updates is walked once."""
    module = target.module
    if not imports_library(module, "torch") or qualified_name(*target):
        return None
    trail = follow([target], lambda site: [Mark.LOST] if site in no_leaves else _to_leaf(site), lambda walk: walk.lost)
    no_leaves.update(trail.route_to(trail.lost[0]) if trail.lost else ())
    if not trail.proves(bool) or is_caught(module, write) or not _has_grad_mode(module, write):
        return None
    return None if _may_be_frozen(module, list(trail.steps)) else trail


def _may_be_a_copy(trail: Trail[Site]) -> bool:
    """A write to a copy runs today, and counts in the gradient."""
    names = {last_name(getattr(node, "func", node)) for _, node in trail.steps if not isinstance(node, ast.Name)}
    parts = [(module, node.slice) for module, node in trail.steps if isinstance(node, ast.Subscript)]
    is_reordered = bool(parts or names & _REORDERINGS)
    indices = [(module, index) for module, whole in parts for index in getattr(whole, "elts", [whole])]
    return (is_reordered and bool(names & _MAY_COPY)) or any(_may_gather(*index) for index in indices)


def _may_gather(module: Module, index: ast.expr) -> bool:
    if isinstance(index, ast.Slice | ast.Constant):
        return False
    values = values_of(module, index)
    is_open = values.seen_as(Kind.UNKNOWN) and not is_old(module)
    return is_open or values.seen_as(Kind.TENSOR, Kind.ARRAY, Kind.SEQUENCE)


def _to_leaf(site: Site) -> Sequence[Site | Mark]:
    module, node = site
    parent = module.parent(node)
    if is_none(node):
        return []
    if isinstance(node, ast.Call) and makes_leaf(module, node):
        return [Mark.END]
    if isinstance(parent, ast.AugAssign) and isinstance(node, ast.Name) and parent.target is node:
        return [Site(module, binding.node) for binding in reaching(module, node)] or [Mark.LOST]
    loop = module.statement_of(node)
    if is_target(node) and isinstance(loop, ast.For) and module.contains(loop.target, node):
        if _takes_parameters(node, loop.target, loop.iter):
            return [Mark.END]
        return [Site(module, loop.iter) if loop.target is node else Mark.LOST]  # the rows are views
    whole = assigned_value(module, parent) if is_target(node) and isinstance(parent, ast.Tuple) else None
    if whole and (split := sharing(module, whole)) and split.pieces:
        return [Site(module, split.operand)]
    if isinstance(node, ast.arg) and not has_unseen_callers(Site(module, body_of(module, node))):
        return arguments_for(site) or [Mark.LOST]
    if isinstance(node, ast.Call) and is_name(node.func, "getattr") and len(node.args) == 2:
        return [Mark.END if _names_a_weight(module, node.args[1]) and _is_layer(module, node.args[0]) else Mark.LOST]
    if step := sharing(module, node):
        return [Site(module, step.operand) if step.link is Link.VIEW else Mark.LOST]
    if isinstance(node, ast.Attribute) and not (is_target(node) and assigned_value(module, node)):
        stores = [store for store in attribute_stores(module, node) if store != site] or _registered(module, node)
        return stores or [Mark.END if _OF_LAYERS.fullmatch(node.attr) and _is_layer(module, node.value) else Mark.LOST]
    return direct_sources(site) or [Mark.LOST]


def _registered(module: Module, member: ast.Attribute) -> list[Site]:
    owner = module.enclosing(member, ast.ClassDef) if class_of_self(module, member.value) else None
    calls = [call for call in module.calls("register_parameter") if owner and module.contains(owner, call)]
    named = [call for call in calls if getattr(argument(call, 0, "name"), "value", None) == member.attr]
    return [Site(module, value) for call in named if (value := argument(call, 1, "param"))]


def _names_a_weight(module: Module, name: ast.expr) -> bool:
    """A recurrent layer lists the names of its parameters in `_all_weights`."""
    steps = [node for _, node in computed_from(Site(module, name))]
    texts = [node.value for node in steps if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    return "_all_weights" in map(last_name, steps) or any(text.startswith(_OF_RECURRENT) for text in texts)


def _takes_parameters(variable: ast.AST, target: ast.expr, source: ast.expr) -> bool:
    match target, source:
        case ast.Tuple([_, second]), ast.Call(ast.Name("enumerate"), [numbered, *_]):
            return _takes_parameters(variable, second, numbered)
        case ast.Tuple([_, second]), ast.Call(ast.Attribute(_, "named_parameters")):
            return second is variable
    return (
        target is variable and last_name(getattr(source, "func", source)) == "parameters" and type(source) is ast.Call
    )


def _is_layer(module: Module, owner: ast.expr) -> bool:
    """Whether it is one of PyTorch's layers. In old code, an unknown object with a `weight` passes for one."""
    if isinstance(owner, ast.Subscript) and _is_layer(module, owner.value):
        return True
    site = Site(module, owner)
    kinds = [base for cls in classes_of(site) for base in external_bases(cls) if base != "torch.nn.Module"]
    made = [(home, node) for home, node in origins(site, True) if isinstance(node, ast.Call)]
    kinds += [qualified_name(home, call.func) or "" for home, call in made]
    tested = _tested_classes(module, owner)
    kinds += [qualified_name(module, cls) or "" for given in tested for cls in getattr(given, "elts", [given])]
    # `weight_norm`, pruning and parametrizations put a computed tensor in the weight's place.
    takers = [(home, home.call_taking(use)) for layer in origins(site) for home, use in destinations(layer)]
    wrappers = [*kinds, *(qualified_name(home, call.func) or "" for home, call in takers if call)]
    if any(name.startswith("torch.nn.utils.") for name in wrappers) or any(_loads_frozen(*call) for call in made):
        return False
    return any(kind.startswith("torch.nn.") for kind in kinds) or (is_old(module) and bool(tested or not kinds))


def _loads_frozen(module: Module, layer: ast.Call) -> bool:
    freezes = argument(layer, 1, "freeze")
    flags = origins(Site(module, freezes), True) if freezes else ()
    return last_name(layer.func) == "from_pretrained" and all(getattr(flag.node, "value", True) for flag in flags)


def _tested_classes(module: Module, value: ast.expr) -> list[ast.expr]:
    """The classes of each `isinstance(value, ...)` or `type(value) == ...` that the value stands under."""
    found = []
    branches = [above for above in module.ancestors(value) if isinstance(above, ast.If)]
    for branch in (branch for branch in branches if any(module.contains(inner, value) for inner in branch.body)):
        for test in walk(branch.test):
            match test:
                case ast.Call(ast.Name("isinstance"), [subject, cls]) if same_code(subject, value):
                    found.append(cls)
                case ast.Compare(ast.Call(ast.Name("type"), [subject]), [ast.Eq() | ast.Is() | ast.In()], [cls]):
                    found += [cls] * same_code(subject, value)
        if any(isinstance(test, ast.Not) for test in walk(branch.test)):
            return []
    return found


def _is_parameter(leaf: Site) -> bool:
    return not isinstance(leaf.node, ast.Call) or last_name(leaf.node.func) == "Parameter"


def _has_grad_mode(module: Module, write: ast.AST) -> bool:
    """Whether the write is reached with grad mode on from a script, a constructor or a layer, or in old code."""

    def callers(site: Site) -> Sequence[Site | Mark]:
        if mode := switched_mode(*site):
            return [Mark.END] * (mode is GradMode.ON)
        function = site.module.function_of(site.node)
        if not function or function.name in ("__init__", "forward"):
            return [Mark.END]
        is_wrapped = any(last_name(decorator) != "staticmethod" for decorator in function.decorator_list)
        calls = [call.site for call in calls_of(Site(site.module, function))]
        calls = calls or [use for use in references(Site(site.module, function)) if _is_applied(*use)]
        return [] if is_wrapped else calls or [Mark.END] * is_old(module)

    return not runs_untracked(module, write) and bool(follow([Site(module, write)], callers).ends)


def _is_applied(module: Module, function: ast.AST) -> bool:
    """`model.apply(function)` runs it on each layer."""
    call = module.call_taking(function)
    return call is not None and last_name(call.func) == "apply"


def _may_be_frozen(module: Module, steps: list[Site]) -> bool:
    """Whether the file switches the gradient off for a tensor of one of these names, or in a loop or a whole layer."""
    names = {last_name(step.node) for step in steps}
    for access in _freezings(module):
        is_near = module.enclosing(access, ast.ClassDef) is module.enclosing(steps[0].node, ast.ClassDef)
        if last_name(access.value) in names or (is_near and last_name(access.value) not in ("weight", "bias")):
            return True
    return False


def _freezes_anything(project: Project) -> bool:
    return any(any(_freezings(module)) for name in _GRADIENT_FLAGS for module in project.modules_mentioning(name))


def _freezings(module: Module) -> Iterator[ast.Attribute]:
    for access in module.attributes(*_GRADIENT_FLAGS):
        call = module.call_of(access)
        flag = argument(call, 0, "requires_grad") if call else assigned_value(module, access)
        if flag and not is_true(flag):
            yield access
