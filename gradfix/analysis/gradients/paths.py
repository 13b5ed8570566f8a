"""Follows a tensor through everything that is computed from it, to see whether a gradient can come back."""

import ast
import re
from dataclasses import dataclass, field

from gradfix.analysis.gradients.mode import records_no_graph
from gradfix.analysis.graph import callees, follow, invocations, is_widely_used, reads_of
from gradfix.analysis.names import class_of_method, is_much, qualified_name, references
from gradfix.analysis.syntax import FunctionNode, Module, Project, Site, is_target, last_name, per_round, scope_of, walk
from gradfix.analysis.torch_ops import LAYER_SETTINGS, operations_with

# The gradient does not come back through these attributes and methods, nor through functions of these names.
CUTS = operations_with(is_differentiable=False) - {"numpy"} | LAYER_SETTINGS | {"state_dict", "zero_grad"}
_CUTTING_BUILTINS = frozenset({"print", "float", "int", "bool", "len", "str", "repr", "isinstance", "type", "id"})
_DIFFERENTIATORS = frozenset({"torch.autograd.grad", "torch.autograd.backward"})


@dataclass
class Paths:
    """Where a tensor's graph leads. `trail` is every expression that holds a part of it."""

    trail: dict[Site, None] = field(default_factory=dict)
    backward_calls: list[Site] = field(default_factory=list)
    leaves_sight: bool = False
    reaches_numpy: bool = False
    reaches_optimizer: bool = False
    ends_early: bool = False

    @property
    def may_be_differentiated(self) -> bool:
        return self.leaves_sight or bool(self.backward_calls)


@per_round(on_cycle=Paths(leaves_sight=True))
def paths_from(start: Site, skipped: frozenset[str] = frozenset()) -> Paths:
    """Follow an expression, or the variable or attribute that is assigned, but not into the `skipped` attributes."""
    return _follow(start, skipped, Paths())


@per_round(on_cycle=True)
def may_be_differentiated(start: Site) -> bool:
    """The same as asking `paths_from`, but the search ends with the first sign of it."""
    return _follow(start, frozenset(), Paths(ends_early=True)).may_be_differentiated


def _follow(start: Site, skipped: frozenset[str], paths: Paths) -> Paths:
    def step(site: Site) -> list[Site]:
        paths.trail[site] = None
        later = [place for place in _next(site, paths) if not records_no_graph(place)]
        return [place for place in later if getattr(place.node, "attr", None) not in skipped]

    trail = follow([start], step, until=lambda _: paths.ends_early and paths.may_be_differentiated)
    paths.leaves_sight |= not trail.is_complete
    return paths


def _next(site: Site, paths: Paths) -> list[Site]:
    module, node = site
    parent = module.parent(node)
    if is_target(node):
        return _after_store(site, paths)
    match parent:
        case ast.Attribute(attr="backward"):
            paths.backward_calls.append(Site(module, parent))
        case ast.Attribute(attr="numpy"):
            paths.reaches_numpy = True
        case ast.Attribute(attr=name):
            return [Site(module, parent)] if name not in CUTS and isinstance(parent.ctx, ast.Load) else []
        case ast.Call() if parent.func is not node:
            return _through_argument(module, parent, node, paths)
        case ast.keyword() if isinstance(call := module.parent(parent), ast.Call):
            return _through_argument(module, call, node, paths)
        case ast.Assign(targets=targets):
            return [Site(module, target) for target in _matching(module, targets, node, paths)]
        case ast.NamedExpr(target=target):
            return [Site(module, target), Site(module, parent)]
        case ast.AugAssign() | ast.AnnAssign() | ast.For() | ast.comprehension():
            return [Site(module, parent.target)] if node not in getattr(parent, "ifs", ()) else []
        case ast.Return():
            return _after_return(Site(module, scope_of(module, parent)), paths)
        case ast.Lambda() | ast.Yield() | ast.YieldFrom() | ast.arguments():
            paths.leaves_sight = True
        case ast.Subscript(value, _, context):
            return [Site(module, parent)] if value is node and isinstance(context, ast.Load) else []
        case ast.IfExp(test):
            return [] if test is node else [Site(module, parent)]
        case ast.expr() if not isinstance(parent, ast.Compare | ast.FormattedValue):
            return [Site(module, parent)]
    return []


def _matching(module: Module, targets: list[ast.expr], value: ast.AST, paths: Paths) -> list[ast.expr]:
    """The targets that get the tensor: in `a, b = x, y`, not all do."""
    match targets, value:
        case [ast.Tuple(elts=names)], ast.Tuple(elts=values) if len(names) == len(values):
            return [name for name, part in zip(names, values, strict=True) if Site(module, part) in paths.trail]
    return targets


def _after_store(site: Site, paths: Paths) -> list[Site]:
    module, node = site
    match node:
        case ast.Tuple(elts=elements) | ast.List(elts=elements):
            return [Site(module, element) for element in elements]
        case ast.Starred(value=value):
            return [Site(module, value)]
        case ast.Attribute(attr="data" | "grad" | "requires_grad"):
            return []
        case ast.Subscript(value=owner):
            return _into(module, owner, paths)
    reads = list(references(site)) if isinstance(node, ast.arg) else reads_of(site)
    if reads is None or (isinstance(node, ast.Attribute) and not reads):
        paths.leaves_sight = True
    return reads or []


def _into(module: Module, container: ast.expr, paths: Paths) -> list[Site]:
    """The tensor is put in a list, a dict or a buffer, which other code may hold too."""
    paths.leaves_sight |= last_name(container) not in ("data", "grad")
    is_local = isinstance(container, ast.Name)
    scope = scope_of(module, container)
    later = [mention for mention in module.names(last_name(container) or "") if module.contains(scope, mention)]
    return [Site(module, name) for name in later if is_local and isinstance(name.ctx, ast.Load)]


def _through_argument(module: Module, call: ast.Call, argument: ast.AST, paths: Paths) -> list[Site]:
    name = qualified_name(module, call.func) or ""
    package, short = name.partition(".")[0], name.rpartition(".")[2]
    if name in _DIFFERENTIATORS:
        is_output = argument in call.args[:1] or getattr(module.parent(argument), "arg", "") in ("outputs", "tensors")
        paths.backward_calls += [Site(module, call)] * is_output
    elif name.startswith("torch.optim.") or last_name(call.func) == "add_param_group":
        paths.reaches_optimizer = True
    elif package in ("numpy", "scipy", "matplotlib", "sklearn", "cv2"):
        paths.reaches_numpy = True
    elif package == "builtins" and short in _CUTTING_BUILTINS:
        pass
    elif package in ("torch", "builtins"):
        paths.leaves_sight |= short in ("setattr", "gradcheck", "gradgradcheck")
        return [] if short in CUTS else [Site(module, call)]
    elif package != "json":
        return _through_other_call(module, call, argument, paths)
    return []


def _through_other_call(module: Module, call: ast.Call, argument: ast.AST, paths: Paths) -> list[Site]:
    called = callees(module, call)
    if any(callee.applies for callee in called):
        return [Site(module, call)]
    inside = [Site(callee.function.module, found) for callee in called if (found := callee.parameter_for(argument))]
    if inside and not any(callee.name in ("__init__", "forward") for callee in called):
        return inside
    if not inside and isinstance(module.parent(call), ast.Expr):
        if isinstance(call.func, ast.Attribute):
            return _into(module, call.func.value, paths)
        paths.leaves_sight = True
    paths.leaves_sight |= bool(called) and not inside
    return [Site(module, call), *(site for site in inside if not _is_forward_parameter(site))]


def _is_forward_parameter(parameter: Site) -> bool:
    """A Module's result is followed from the call that was given the tensor, not from all of its calls."""
    function = parameter.module.function_of(parameter.node)
    if not function or function.name != "forward":
        return False
    return not any(last_name(part) in ("backward", "numpy") for part in walk(function))


def _after_return(function: Site, paths: Paths) -> list[Site]:
    assert isinstance(function.node, FunctionNode)
    # A layer is also run by containers such as `nn.Sequential`, and a method on objects that are not recognised.
    paths.leaves_sight |= function.node.name in ("forward", "__call__") and bool(class_of_method(*function))
    if (paths.leaves_sight and paths.ends_early) or is_widely_used(function):
        paths.leaves_sight = True
        return []
    calls = invocations(function)
    if not paths.leaves_sight:
        paths.leaves_sight = not calls or _has_other_callers(function.project, function.node.name, len(calls))
    return [call.site for call in calls]


def _has_other_callers(project: Project, name: str, known: int) -> bool:
    in_code = re.compile(rf"^[^#\n]*\b{name}\b", re.MULTILINE).search
    if is_much(project, [path for path in project.mentioning(name) if in_code(project.text(path))]):
        return True
    return sum(len(module.mentions(name)) for module in project.modules_mentioning(name, in_code)) > known
