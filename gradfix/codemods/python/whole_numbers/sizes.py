"""Where a number ends up as a size, an index or a count, for which Python 3 and PyTorch take no float."""

import ast
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gradfix.analysis.age import ran_on_python2, shows_python2, shows_python3
from gradfix.analysis.graph import Mark, Place, attribute_stores, classes_of, follow, later_places, origins, shuffled
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Site,
    assigned_value,
    assignment_targets,
    integer,
    is_none,
    last_name,
    may_follow,
    same_code,
    walk,
)
from gradfix.analysis.torch_ops import after_update, words
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.python.whole_numbers.size_arguments import Need, need_of_argument

_PASS_THROUGH = ("min", "max", "abs", "tuple", "list", "_pair", "_triple", "_single")
_TAKE_FLOAT_SLICES = ("loc", "at", "ix", "mgrid", "ogrid", "r_", "c_")
_REFUSE_FLOAT_SLICES = {*sys.stdlib_module_names, *words("torch torchvision numpy scipy cv2 h5py skimage sklearn")}
_SEQUENCES = (Kind.SEQUENCE, Kind.TENSOR, Kind.ARRAY, Kind.SHAPE, Kind.STRING)
_NOT_WHOLE = {"float", "sqrt", "exp", "log", "mean", "std", "norm", "pi", "Path"}
INDEX, SLICE_BOUND = "an index", "a slice bound"


class SizeUse(NamedTuple):
    site: Site
    role: str
    need: Need = Need.CERTAIN
    may_be_replaced: bool = False


def may_be_whole(*operands: ast.expr) -> bool:
    """A quick look for floats and paths, which spares most arithmetic the analysis."""
    waiting = list(operands)
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.BinOp):
            waiting += [node.left, node.right]
        elif isinstance(node, ast.Constant | ast.JoinedStr):
            if integer(node) is None:
                return False
        elif last_name(node.func if isinstance(node, ast.Call) else node) in _NOT_WHOLE:
            return False
    return True


def size_use(start: Site, across_calls: bool) -> SizeUse | None:
    """The nearest place that needs `start`, or a number computed from it, to be whole. Certain ones come first."""
    uses: dict[Place, SizeUse] = {}

    def step(place: Place) -> Sequence[Place | Mark]:
        if use := _use_at(place.site, is_bare=not place.slots):
            uses[place] = use
        return [] if use or len(place.slots) > 1 else _following(place, across_calls)

    trail = follow([Place(*start)], step)
    for place, use in sorted(uses.items(), key=lambda item: item[1].need is not Need.CERTAIN):
        route = [passed.site for passed in trail.route_to(place)]
        if not _checks_type(place.site) and not any(map(_becomes_array, route[:-1])):
            need = Need.LIKELY if any(map(_is_tested_for_float, trail.steps)) else use.need
            return use._replace(need=need, may_be_replaced=any(map(_is_stored_again, route, route[1:])))
    return None


def _is_stored_again(value: Site, read: Site) -> bool:
    """Whether an attribute may get another number before the read, as by `self.width = int(self.width)`."""
    stores = attribute_stores(read.module, read.node) if isinstance(read.node, ast.Attribute) else []
    stores = [store for store in stores if store.module is not read.module or may_follow(*store, read.node)]
    return any(
        not is_none(other) and (home is not value.module or may_follow(home, value.node, store))
        for home, store in stores
        if (other := assigned_value(home, store)) and other is not value.node
    )


def _is_tested_for_float(place: Place) -> bool:
    """Code that singles out a float may make it whole before it is used."""
    match place.module.parent(place.node):
        case ast.Call(ast.Name("isinstance"), [_, ast.Name("float")]):
            return not place.slots
    return False


def _use_at(site: Site, is_bare: bool) -> SizeUse | None:
    module, node = site
    parent = module.parent(node)
    if isinstance(parent, ast.Slice):
        subscript = module.enclosing(parent, ast.Subscript)
        is_plain = is_bare and subscript and last_name(subscript.value) not in _TAKE_FLOAT_SLICES
        if not is_plain or not subscript:
            return None
        is_open = _may_take_float_slices(Site(module, subscript.value))
        return SizeUse(site, SLICE_BOUND, Need.LIKELY if is_open else Need.CERTAIN)
    if isinstance(parent, ast.Subscript) and parent.slice is node:
        container = values_of(module, parent.value)
        if container.seen_as(Kind.MAPPING) or last_name(parent.value) in _TAKE_FLOAT_SLICES:
            return None
        is_known = container.seen_as(Kind.SEQUENCE, Kind.TENSOR, Kind.ARRAY, Kind.SHAPE)
        return SizeUse(site, INDEX, Need.CERTAIN if is_known else Need.LIKELY)
    if isinstance(parent, ast.BinOp):
        return _use_as_operand(site, parent) if is_bare else None
    if is_bare and isinstance(parent, ast.Return) and getattr(module.function_of(node), "name", "") == "__len__":
        # Only `len` refuses a float; `x.__len__()` hands it on.
        return SizeUse(site, "a length", Need.LIKELY if module.project.has_name("__len__") else Need.CERTAIN)
    call = None if isinstance(parent, ast.Starred) else module.call_taking(node)
    if call and (need := need_of_argument(module, call, node, is_bare)):
        return SizeUse(site, f"an argument of `{last_name(call.func)}`", need)
    return None


def _may_take_float_slices(sliced: Site) -> bool:
    """Whether it may be an object of the project or of a library that is not known here, such as a sound clip."""

    def makers(value: Site) -> Iterator[Site | Mark]:
        for module, node in origins(value, through_calls=True):
            maker = node.func if isinstance(node, ast.Call) else node
            if name := qualified_name(module, maker):
                yield from () if name.partition(".")[0] in _REFUSE_FLOAT_SLICES else [Mark.END]
            elif isinstance(maker, ast.Subscript) or (isinstance(maker, ast.Attribute) and maker is not node):
                yield Site(module, maker.value)

    if any(map(classes_of, origins(sliced, through_calls=True))):
        return True
    if ran_on_python2(sliced.module) or values_of(*sliced).seen_as(*_SEQUENCES):
        return False
    return shows_python3(sliced.module) or bool(follow([sliced], makers).ends)


def _use_as_operand(site: Site, operation: ast.BinOp) -> SizeUse | None:
    module, node = site
    other = operation.left if operation.right is node else operation.right
    is_mult = isinstance(operation.op, ast.Mult)
    if is_mult and isinstance(other, ast.List | ast.Tuple):
        # An array times a list of numbers is an array.
        items = [getattr(item, "elts", None) or [item] for item in other.elts[:1]]
        holds_numbers = all(values_of(module, row[0]).seen_as(Kind.NUMBER, Kind.UNKNOWN) for row in items)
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
        tests += [handler.type for handler in getattr(above, "handlers", ()) if handler.type]
        if any(last_name(part) in ("int", "float", "Integral", "TypeError") for test in tests for part in walk(test)):
            return True
    return False


def _following(place: Place, across_calls: bool) -> Sequence[Place | Mark]:
    module, node, slots = place
    parent = module.parent(node)
    if isinstance(parent, ast.AugAssign):
        return [Place(*read, slots) for read in after_update(module, parent)]
    if _passes_on(parent, node):
        return [Place(module, parent, shuffled(slots) if slots and isinstance(parent, ast.BinOp) else slots)]
    call = module.call_taking(node)
    is_put_away = isinstance(parent, ast.Dict) or (call and last_name(call.func) == "append")
    is_put_away = is_put_away or any(isinstance(target, ast.Subscript) for target in assignment_targets(module, node))
    leaves = (call and not is_put_away) or isinstance(parent, ast.Return | ast.Lambda)
    if isinstance(node, ast.Starred) or (is_put_away and not shows_python2(module)) or (leaves and not across_calls):
        return []
    return later_places(place)


def _passes_on(parent: ast.AST, node: ast.AST) -> bool:
    """Whether `parent` is a float, or holds one, just because `node` is."""
    if isinstance(parent, ast.BinOp):
        other = parent.left if parent.right is node else parent.right
        return may_be_whole(other)
    if isinstance(parent, ast.Call):
        return isinstance(parent.func, ast.Name) and parent.func.id in _PASS_THROUGH
    if isinstance(parent, ast.UnaryOp):
        return not isinstance(parent.op, ast.Not)
    return isinstance(parent, ast.Starred) or (isinstance(parent, ast.IfExp) and parent.test is not node)
