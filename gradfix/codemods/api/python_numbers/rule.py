"""GF260. Follows a needed number back to the tensor that it was taken from."""

import ast
from collections.abc import Iterator, Sequence
from functools import partial

from gradfix.analysis.age import RANK_TESTS, age_before, is_guarded, may_be_older_than, silent_fix
from gradfix.analysis.graph import (
    Invocation,
    Mark,
    Place,
    appended_inside,
    classes_of,
    destinations,
    earlier_places,
    follow,
    goes_to,
    origins,
    results_of,
)
from gradfix.analysis.limits import DEEPEST_NESTING
from gradfix.analysis.names import class_of_method, find_member, qualified_name
from gradfix.analysis.syntax import Module, Site, integer, is_target, last_name, reaching, walk
from gradfix.analysis.torch_ops import after_update, as_operation, in_arithmetic, operation_on
from gradfix.analysis.values import Dtype, Kind, operand_values, uses_torch
from gradfix.codemods.api import hints
from gradfix.codemods.api.python_numbers.needs import SCALAR_TENSORS, Need, Role, Table, is_table, needs_of_numbers
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Fix
from gradfix.rewrite.operators import replace_group

_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)
_SHOWING = ("print", "info", "debug", "warn", "warning", "log")
_FOLDS = ("builtins.sum", "builtins.min", "builtins.max", "builtins.abs")


@rule("GF260", "tensor-for-number", turn=Turn.LATE)
def tensor_for_number(module: Module) -> Iterator[Diagnostic]:
    """An element or a full reduction of a tensor is used where only a Python number will do.

    Before PyTorch 0.4, `t[i]`, `t.sum()` and the items of an unpacked vector were Python numbers, unless `t` was a
    Variable. Today they are tensors. A dictionary or a set finds no tensor by its value, `json` and `round` take none,
    `torch.Tensor(n)` takes one for data, `str` gives `tensor(3)`, and an element that is kept changes with its tensor.

    Before, with `--from-torch 0.3`:

    ```python
    import torch

    def translate(scores, edges):
        words = {0: "rain", 1: "falls"}
        best = torch.topk(scores, 1)[1][0]
        source, target = torch.LongTensor(edges)[0]
        return words[best], words[source], words[target]
    ```

    After:

    ```python
    import torch

    def translate(scores, edges):
        words = {0: "rain", 1: "falls"}
        best = torch.topk(scores, 1)[1][0].item()
        source, target = torch.LongTensor(edges)[0].tolist()
        return words[best], words[source], words[target]
    ```

    The number is taken where it was one, or just before it is needed if other code uses it as a tensor. The rule
    works only in code that is, or looks, older than 0.4. Indices of lists, arrays and tensors, `range`, `%d` and
    `format` take such a tensor, and are left alone.
    """
    if not may_be_older_than(module, SCALAR_TENSORS):
        return
    reported = set[Place]()
    for need in needs_of_numbers(module) if uses_torch(module.project) else ():
        for place in _faulty_places(module, need):
            if place not in reported and not is_guarded(module, need.node, RANK_TESTS):
                reported.add(place)
                yield _diagnose(module, need, place)


def _diagnose(module: Module, need: Need, place: Place) -> Diagnostic:
    home, node, slots = place
    assert isinstance(node, ast.expr)
    # `tolist` is right for a number and for a vector, and text or an array's index may be either.
    takes_either = need.role is Role.TEXT or (need.table and is_table(module, need.table) is Table.UNPICKLED)
    may_be_vector = slots or (takes_either and operand_values(home, node).rank != 0)
    edits = replace_group(home, node, "{}.tolist()" if may_be_vector else "{}.item()", node)
    gave = "held Python numbers" if slots else "was a Python number"
    where = "" if home is module else f" ({place.site.where})"
    message = f"`{home.brief(node)}`{where} {gave} before PyTorch 0.4. It is used as {need.role.value}."
    fails = need.role not in (Role.KEY, Role.TEXT, Role.KEPT)
    return Diagnostic(need.node, message, Fix.safe(edits) if fails else silent_fix(module, SCALAR_TENSORS, edits))


def _faulty_places(module: Module, need: Need) -> Iterator[Place]:
    """For each tensor that reaches the need, the expression to convert."""
    values = operand_values(module, need.node)
    if need.role is not Role.JSON and not need.slots and not values.seen_as(Kind.TENSOR, Kind.UNKNOWN):
        return
    table = is_table(module, need.table) if need.table else Table.YES
    was_number = age_before(module, SCALAR_TENSORS) is not None
    if table is Table.NO or not (was_number or (table is Table.YES and need.role not in (Role.TEXT, Role.KEPT))):
        return
    if need.role is Role.KEPT and not operand_values(module, getattr(need.node, "value", need.node)).seen_as(
        Kind.TENSOR
    ):
        return
    # An unpickled tensor would take a list of lists for one index on each axis.
    entry = Place(module, module.parent(need.node))
    if table is Table.UNPICKLED and (values.dtype is not Dtype.INTEGER or _is_needed_as_tensor(entry)):
        table = Table.MAYBE
    trail = follow([Place(module, need.node, need.slots)], partial(_earlier, need.role is Role.JSON))
    # A parameter may be a key as it is, but hardly a row of integers.
    is_key_by_value = need.role is Role.KEY and values.dtype is Dtype.INTEGER
    is_kept_text = need.role is Role.TEXT and _is_kept_text(module, need.node)
    takes_vectors = need.takes_vectors and not is_key_by_value and not is_kept_text
    needs_proof = takes_vectors or table is Table.MAYBE or not was_number
    if not trail.ends and not need.slots and values.certainly(Kind.TENSOR) and values.rank == 0:
        # The value is known, though the way that it came is not.
        yield Place(module, need.node)
    for end in trail.ends:
        route = trail.route_to(end)
        if _gives_number(end, needs_proof) or (end.slots and table is Table.MAYBE and _is_unpacked_row(route)):
            # An element of a Variable always shared its memory.
            nearest = [place for place in route if _is_tensor(place) and need.role is not Role.KEPT]
            is_at_source = was_number and _is_tensor(end) and not _is_needed_as_tensor(end)
            if is_at_source:
                yield end
            elif nearest and not (needs_proof and _may_have_grown(nearest[0], route)):
                yield nearest[0]


def _may_have_grown(place: Place, route: list[Place]) -> bool:
    """Whether the number may have met a vector in arithmetic, on its way to the place."""
    is_computed = any(isinstance(node, ast.BinOp) or module.update_of(node) for module, node, _ in route)
    return is_computed and operand_values(*place.site).rank != len(place.slots)


def _is_kept_text(module: Module, shown: ast.expr) -> bool:
    """Whether the text is more than printed. A vector's own text took several lines, so nobody kept that."""
    statement = module.statement_of(shown)
    is_printed = any(last_name(node.func) in _SHOWING for node in walk(statement) if isinstance(node, ast.Call))
    return not is_printed and not isinstance(statement, ast.Raise | ast.Assert)


def _earlier(is_nested: bool, place: Place) -> Sequence[Place | Mark]:
    """The ends are the tensors that were indexed, reduced or unpacked."""
    module, node, slots = place
    if isinstance(update := module.parent(node), ast.AugAssign) and update.target is node:
        before = [binding.node for binding in reaching(module, node)] if isinstance(node, ast.Name) else []
        return [place._replace(node=part) for part in (update.value, *before)]
    if len(slots) > DEEPEST_NESTING or is_target(node):
        return [] if len(slots) > DEEPEST_NESTING else _without_marks(place)
    values = operand_values(module, node)
    if slots and values.seen_as(Kind.MAPPING) and _is_iterated(module, node):
        return []  # that gives the keys, and the trail is one of values
    if slots:
        return [Mark.END] if values.certainly(Kind.TENSOR) else _items_of(place)
    inside = [place._replace(slots=(None,))] if is_nested and values.seen_as(Kind.SEQUENCE, Kind.MAPPING) else []
    if not values.seen_as(Kind.TENSOR, Kind.UNKNOWN):
        return inside
    match node:
        case ast.BinOp(left, operator, right) if isinstance(operator, _ARITHMETIC):
            return [Place(module, left), Place(module, right), *inside]
        case ast.UnaryOp(ast.USub(), operand):
            return [Place(module, operand)]
        case ast.Call(func, given) if (name := qualified_name(module, func)) in _FOLDS:
            is_sequence = len(given) == 1 and name != "builtins.abs"
            return [Place(module, part, (None,) * is_sequence) for part in given]
        case ast.Subscript(whole) if operand_values(module, whole).seen_as(Kind.TENSOR):
            return [Mark.END]
        case ast.Call() if as_operation(module, node) and values.seen_as(Kind.TENSOR):
            return [Mark.END]
    earlier = _without_marks(place)
    return [*earlier, *inside] if earlier else [Mark.END, *inside]


def _is_iterated(module: Module, node: ast.AST) -> bool:
    match module.parent(node):
        case ast.For() | ast.comprehension() | ast.Call(ast.Name("list" | "tuple" | "sorted" | "iter" | "enumerate")):
            return True
    return False


def _items_of(container: Place) -> list[Place]:
    module, node, slots = container
    match node:
        case ast.Call(ast.Name("dict"), [], keywords):
            return [Place(module, given.value, slots[1:]) for given in keywords if given.arg]
        case ast.BinOp(left, ast.Add(), right):
            return [Place(module, side, (None, *slots[1:])) for side in (left, right)]
    return [*_without_marks(container), *appended_inside(container), *_summed_into(container)]


def _summed_into(container: Place) -> list[Place]:
    """The `x` of each `table[key] += x`."""
    uses = destinations(container.site) if not isinstance(container.node, ast.Name | ast.Attribute | ast.arg) else ()
    entries = [(home, home.parent(use)) for home, use in uses]
    return [
        Place(home, update.value, container.slots[1:])
        for home, entry in entries
        if isinstance(entry, ast.Subscript)
        and isinstance(update := home.parent(entry), ast.AugAssign)
        and update.target is entry
    ]


def _without_marks(place: Place) -> list[Place]:
    found = [earlier for earlier in earlier_places(place) if isinstance(earlier, Place)]
    return found or [Place(*value, place.slots) for value in _across_method(place.site)]


def _across_method(site: Site) -> list[Site]:
    """One step back through the method of an object that arrives as an argument, as a vocabulary or a model does."""
    module, node = site
    if isinstance(node, ast.Call):
        return [value for run in _methods_run_by(module, node) for value in results_of(run)]
    method = module.function_of(node) if isinstance(node, ast.arg) else None
    if not isinstance(node, ast.arg) or not method or not class_of_method(module, method):
        return []
    calls = [
        (home, call) for home in module.project.modules_mentioning(method.name) for call in home.calls(method.name)
    ]
    runs = [run for call in calls for run in _methods_run_by(*call) if run.function.node is method]
    return [Site(run.module, given) for run in runs if (given := run.argument_for(node))]


def _methods_run_by(module: Module, call: ast.Call) -> list[Invocation]:
    if not isinstance(call.func, ast.Attribute) or call.func.attr == "__init__" or qualified_name(module, call.func):
        return []
    classes = [cls for owner in origins(Site(module, call.func.value), True) for cls in classes_of(owner)]
    methods = filter(None, (find_member(cls, call.func.attr) for cls in classes))
    return [
        Invocation(module, call, method, 1)
        for method in methods
        if isinstance(method.node, ast.FunctionDef) and not method.node.decorator_list
    ]


def _is_tensor(place: Place) -> bool:
    is_read = isinstance(place.node, ast.expr) and not is_target(place.node)
    return is_read and operand_values(place.module, place.node).certainly(Kind.TENSOR)


def _gives_number(end: Place, needs_proof: bool) -> bool:
    """Whether the end has no dimensions left. Unless that `needs_proof`, the need shows it for an element."""
    module, node, slots = end
    values = operand_values(module, node)
    ranks = {value.rank for value in values.only(Kind.TENSOR).each}
    if isinstance(node, ast.Subscript) and not slots:
        indices = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        if any(isinstance(index, ast.Slice) for index in indices) or _is_scalar_index(module, node):
            return False
    elif not slots:
        needs_proof = True
    return bool(ranks) and ranks <= ({len(slots)} if needs_proof else {len(slots), None})


def _is_scalar_index(module: Module, node: ast.Subscript) -> bool:
    """`loss.data[0]` is left to GF201."""
    indexed = operand_values(module, node.value)
    if integer(node.slice) != 0 or indexed.rank:
        return False
    is_data = isinstance(node.value, ast.Attribute) and node.value.attr == "data"
    return any(value.has_one_element for value in indexed.each) or (
        is_data and hints.is_named(hints.SCALAR, node.value)
    )


def _is_unpacked_row(route: list[Place]) -> bool:
    """`a, b = pairs[i]` on a tensor of integers."""
    module, node, _ = route[-1]
    is_unpacked = len(route) > 1 and isinstance(route[-2].node, ast.Tuple) and isinstance(node, ast.Subscript)
    values = operand_values(module, node)
    return is_unpacked and values.rank is None and values.dtype is not None and not values.dtype.is_floating


def _computed(module: Module, node: ast.AST) -> ast.AST | list[ast.AST] | None:
    if isinstance(update := module.parent(node), ast.AugAssign):
        return [read.node for read in after_update(module, update) if read.module is module]
    return in_arithmetic(module, node, *_ARITHMETIC)


def _is_needed_as_tensor(source: Place) -> bool:
    trail = goes_to(source.site, _computed, source.slots)
    for module, use, slots in trail.ends:
        operation = operation_on(module, use)
        is_indexed = isinstance(parent := module.parent(use), ast.Subscript) and parent.value is use
        is_operand = operation and operation.is_function and not operation.name.lower().endswith("tensor")
        if is_operand or (not slots and (module.attribute_of(use) or is_indexed)):
            return True
    return False
