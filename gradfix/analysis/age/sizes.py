"""Where a number ends up as a size, an index or a count, for which Python 3 and PyTorch take no float."""

import ast
from typing import NamedTuple

from gradfix.analysis.age.forward_uses import reads_in_callees, reads_of_container, reads_of_variable, receiving_call
from gradfix.analysis.age.python2_evidence import ran_on_python2, shows_python2
from gradfix.analysis.age.size_arguments import Need, need_of_argument
from gradfix.analysis.graph import classes_of, destinations, follow, key_of, reads_of
from gradfix.analysis.syntax import Project, Site, assignment_targets, last_name, same_code, walk
from gradfix.analysis.values import Kind, values_of

_PASS_THROUGH = ("min", "max", "abs", "tuple", "list", "_pair", "_triple", "_single")
_TAKE_FLOAT_SLICES = ("loc", "at", "ix", "mgrid", "ogrid", "r_", "c_")
INDEX = "an index"
_ANY = -1


class SizeUse(NamedTuple):
    site: Site
    role: str
    need: Need = Need.CERTAIN


class _Step(NamedTuple):
    """An expression that holds the number: as itself, or in a container at `position`, which may be `_ANY`."""

    site: Site
    position: int | str | None = None

    @property
    def project(self) -> Project:
        return self.site.project


def size_use(start: Site, across_calls: bool) -> SizeUse | None:
    """The nearest place that needs `start`, or a number computed from it, to be whole. Certain ones come first."""
    uses: dict[_Step, SizeUse] = {}

    def step(place: _Step) -> list[_Step]:
        if use := _use_at(place):
            uses[place] = use
        return [] if use else _following(place, across_calls)

    trail = follow([_Step(start)], step)
    for place, use in sorted(uses.items(), key=lambda item: item[1].need is not Need.CERTAIN):
        route = [passed.site for passed in trail.route_to(place)]
        if not _checks_type(place.site) and not any(map(_becomes_array, route[:-1])):
            return use
    return None


def _use_at(step: _Step) -> SizeUse | None:
    site, is_bare = step.site, step.position is None
    module, node = site
    parent = module.parent(node)
    if isinstance(parent, ast.Slice):
        subscript = module.enclosing(parent, ast.Subscript)
        is_plain = is_bare and subscript and last_name(subscript.value) not in _TAKE_FLOAT_SLICES
        is_own = subscript and classes_of(Site(module, subscript.value))
        return SizeUse(site, "a slice bound", Need.LIKELY if is_own else Need.CERTAIN) if is_plain else None
    if isinstance(parent, ast.Subscript) and parent.slice is node:
        container = values_of(module, parent.value)
        if container.seen_as(Kind.MAPPING) or last_name(parent.value) in _TAKE_FLOAT_SLICES:
            return None
        is_known = container.seen_as(Kind.SEQUENCE, Kind.TENSOR, Kind.ARRAY, Kind.SHAPE)
        return SizeUse(site, INDEX, Need.CERTAIN if is_known else Need.LIKELY)
    if isinstance(parent, ast.BinOp):
        return _use_as_operand(site, parent) if is_bare else None
    call = receiving_call(module, node)
    if call and (need := need_of_argument(module, call, node, is_bare)):
        return SizeUse(site, f"an argument of `{last_name(call.func)}`", need)
    return None


def _use_as_operand(site: Site, operation: ast.BinOp) -> SizeUse | None:
    module, node = site
    other = operation.left if operation.right is node else operation.right
    is_mult = isinstance(operation.op, ast.Mult)
    if is_mult and isinstance(other, ast.List | ast.Tuple):
        # An array times a list of numbers is an array.
        holds_numbers = values_of(module, other.elts[0]).seen_as(Kind.NUMBER, Kind.UNKNOWN) if other.elts else True
        is_sure = not holds_numbers or (len(other.elts) == 1 and ran_on_python2(module))
        return SizeUse(site, "a repeat count", Need.CERTAIN if is_sure else Need.UNLESS_DATA)
    if is_mult and isinstance(getattr(other, "value", None), str):
        return SizeUse(site, "a repeat count")
    if not shows_python2(module):
        return None
    if isinstance(operation.op, ast.LShift | ast.RShift):
        return SizeUse(site, "part of a shift", Need.LIKELY)
    if is_mult and isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div) and same_code(node.right, other):
        return SizeUse(site, "a way to round down to a multiple", Need.LIKELY)
    is_repeated = is_mult and values_of(module, other).certainly(Kind.SEQUENCE)
    return SizeUse(site, "a repeat count", Need.UNLESS_DATA) if is_repeated else None


def _becomes_array(site: Site) -> bool:
    module, node = site
    if not isinstance(operation := module.parent(node), ast.BinOp):
        return False
    other = operation.left if operation.right is node else operation.right
    return values_of(module, other).seen_as(Kind.TENSOR, Kind.ARRAY, Kind.STRING)


def _checks_type(site: Site) -> bool:
    """Code that asks for a type, or catches the failure, may take floats too."""
    module, node = site
    for above in module.ancestors(node):
        tests = [above.test] if isinstance(above, ast.If | ast.IfExp) else []
        tests += [each.type for each in getattr(above, "handlers", ()) if each.type]
        if any(last_name(part) in ("int", "float", "Integral", "TypeError") for test in tests for part in walk(test)):
            return True
    return False


def _following(step: _Step, across_calls: bool) -> list[_Step]:
    site, position = step
    module, node = site
    parent = module.parent(node)
    above = Site(module, parent)
    if targets := [parent.target] if isinstance(parent, ast.AugAssign) else assignment_targets(module, node):
        return [each for target in targets for each in _stored(_Step(Site(module, target), position), across_calls)]
    if _passes_on(parent, node):
        return [_Step(above, _ANY if position is not None and isinstance(parent, ast.BinOp) else position)]
    if isinstance(parent, ast.Tuple | ast.List) and isinstance(node, ast.expr) and position is None:
        return [_Step(above, parent.elts.index(node))]
    if isinstance(parent, ast.ListComp | ast.GeneratorExp) and position is None:
        return [_Step(above, _ANY)]
    if isinstance(parent, ast.Subscript) and parent.value is node:
        is_picked = position == _ANY or (position is not None and key_of(parent.slice) in (position, None))
        return [_Step(above, _ANY if isinstance(parent.slice, ast.Slice) else None)] if is_picked else []
    if isinstance(parent, ast.For | ast.comprehension) and parent.iter is node and position is not None:
        return _stored(_Step(Site(module, parent.target)), across_calls)
    if position is None and (collected := _collected(site)):
        return collected
    if not across_calls:
        return []
    later = destinations(site, True) if isinstance(parent, ast.Return | ast.Lambda) else reads_in_callees(site)
    return [_Step(each, position) for each in later]


def _collected(site: Site) -> list[_Step]:
    """Where a number goes that is a dictionary's value, or is appended to a list."""
    module, node = site
    match parent := module.parent(node):
        case ast.Dict() if node in parent.values and shows_python2(module):
            key = key_of(next(key for key, value in zip(parent.keys, parent.values, strict=True) if value is node))
            return [_Step(Site(module, parent), key)] if isinstance(key, str) else []
        case ast.Call(func=ast.Attribute(value=owner, attr="append")) if shows_python2(module):
            return [_Step(each, _ANY) for each in reads_of_container(module, owner)]
    return []


def _passes_on(parent: ast.AST, node: ast.AST) -> bool:
    """Whether `parent` is a float, or holds one, just because `node` is."""
    if isinstance(parent, ast.BinOp):
        other = parent.left if parent.right is node else parent.right
        return not isinstance(other, ast.Constant) or type(other.value) is int
    if isinstance(parent, ast.Call):
        return isinstance(parent.func, ast.Name) and parent.func.id in _PASS_THROUGH
    if isinstance(parent, ast.UnaryOp):
        return not isinstance(parent.op, ast.Not)
    return isinstance(parent, ast.Starred) or (isinstance(parent, ast.IfExp) and parent.test is not node)


def _stored(target: _Step, across_calls: bool) -> list[_Step]:
    (module, node), position = target
    if isinstance(node, ast.Tuple | ast.List):
        if not isinstance(position, int):
            return []
        parts = node.elts if position == _ANY else node.elts[position : position + 1]
        return [each for part in parts for each in _stored(_Step(Site(module, part)), across_calls)]
    if isinstance(node, ast.Subscript) and position is None and shows_python2(module):
        key = key_of(node.slice)
        return [_Step(each, _ANY if key is None else key) for each in reads_of_container(module, node.value)]
    is_local = isinstance(node, ast.Name) and (not across_calls or module.function_of(node))
    reads = reads_of_variable(module, node) if is_local else reads_of(target.site)
    return [_Step(each, position) for each in reads or ()]
