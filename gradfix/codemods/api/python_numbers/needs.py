"""The places that need a Python number, and go wrong with a tensor that holds one."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from gradfix.analysis.age import age_before
from gradfix.analysis.graph import Slots, classes_of, comes_from, origins
from gradfix.analysis.names import external_calls, find_member, qualified_name
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Site,
    argument,
    assignment_targets,
    has_unpacking,
    is_name,
    is_target,
    keyword,
    last_name,
    may_follow,
    uses_after,
)
from gradfix.analysis.torch_ops import has_inplace_name
from gradfix.analysis.values import SET, Kind, operand_values, tables, values_by_name
from gradfix.codemods.api import hints

SCALAR_TENSORS = (0, 4)
_CONVERSION = re.compile(r"%[-+ #\d.]*([a-zA-Z%])")
_SIZES = {
    **{f"{owner}.{name}": (0,) for owner in ("torch", "torch.cuda") for name in tables.TENSOR_TYPES},
    **{f"torch.nn.{name}": (0, 1) for name in ("RNN", "GRU", "LSTM")},
    "numpy.random.permutation": (0,),
}
_TAKE_A_KEY = ("get", "add", "setdefault", "pop", "discard", "remove")
_UNPICKLING = {"pickle.load", "cPickle.load"}
_TAKE_KEYS = ("builtins.set", "builtins.frozenset", "collections.Counter")


class Role(Enum):
    KEY = "a key, and a tensor is hashed by its identity"
    JSON = "JSON, which takes no tensor"
    SIZE = "a size, which a tensor cannot be here"
    ROUNDED = "an argument of `round`, which takes no tensor"
    TEXT = "text, where a tensor reads `tensor(...)`"
    KEPT = "a copy, and an element now shares the tensor's memory"


class Table(Enum):
    """Whether something is a dictionary or a set."""

    YES = auto()
    MAYBE = auto()
    UNPICKLED = auto()  # it may also be a list or an array
    NO = auto()


class Need(NamedTuple):
    """`node` must be a number, or hold numbers in `slots`. If it `takes_vectors`, only a proved scalar is at fault."""

    node: ast.expr
    role: Role
    slots: Slots = ()
    takes_vectors: bool = False
    table: ast.expr | None = None


def needs_of_numbers(module: Module) -> Iterator[Need]:
    for call, _ in external_calls(module, ["json.dump", "json.dumps", "yaml.safe_dump"]):
        if (content := argument(call, 0, "obj")) and not keyword(call, "default") and not keyword(call, "cls"):
            yield Need(content, Role.JSON)
    for call, _ in external_calls(module, ["builtins.round"]):
        yield from (Need(number, Role.ROUNDED) for number in call.args[:1] if not has_unpacking(call))
    yield from _sizes(module)
    yield from _kept_elements(module)
    for need in (*_keys(module), *_texts(module)):
        sorts = (hints.WHOLE_TENSOR, hints.SCALAR) if need.role is Role.TEXT else (hints.WHOLE_TENSOR,)
        if isinstance(need.node, ast.Starred):
            continue
        if any(hints.may_be(sort, module, need.node) for sort in sorts) or _is_written_table(module, need.table):
            yield need


def _is_written_table(module: Module, table: ast.expr | None) -> bool:
    """The hints follow no method into another file, so the keys of a plain dictionary are always looked at."""
    sources = origins(Site(module, table)) if table and age_before(module, SCALAR_TENSORS) else ()
    return any(isinstance(node, ast.Dict | ast.DictComp) for _, node in sources)


def _keys(module: Module) -> Iterator[Need]:
    pairs = [(node.slice, node.value) for node in module.nodes(ast.Subscript)]
    for test in module.nodes(ast.Compare):
        pairs += [(test.left, test.comparators[0])] if isinstance(test.ops[0], ast.In | ast.NotIn) else []
    for method in module.attributes(*_TAKE_A_KEY):
        if (call := module.call_of(method)) and call.args and _may_take_a_key(module, call):
            pairs.append((call.args[0], method.value))
    pairs = [(spelled, table) for key, table in pairs for spelled in _as_spelled(module, key)]
    for key, table in pairs:
        parts = key.elts if isinstance(key, ast.Tuple) else [key]
        if isinstance(key, ast.Call) and is_name(key.func, "tuple"):
            yield from (Need(items, Role.KEY, (None,), table=table) for items in key.args)
        elif not any(isinstance(part, ast.Slice) for part in parts):
            yield from (Need(part, Role.KEY, table=table) for part in parts if not isinstance(part, ast.Constant))
    written = [node.key for node in module.nodes(ast.DictComp)] + [node.elt for node in module.nodes(ast.SetComp)]
    written += [key for node in module.nodes(ast.Dict) for key in node.keys if key]
    written += [item for node in module.nodes(ast.Set) for item in node.elts]
    yield from (Need(key, Role.KEY, takes_vectors=True) for key in written if not isinstance(key, ast.Constant))
    for call in module.calls("dict", "OrderedDict", "map"):
        match call:
            case ast.Call(_, [ast.Call(ast.Name("zip"), [keys, _])]):
                yield Need(keys, Role.KEY, (None,))
            case ast.Call(ast.Name("map"), [ast.Attribute(table, "get" | "__getitem__"), keys]):
                yield Need(keys, Role.KEY, (None,), table=table)
            case ast.Call(ast.Name("map"), [ast.Lambda(taken, ast.Subscript(table, key)), keys]):
                if [parameter.arg for parameter in taken.args] == [last_name(key)]:
                    yield Need(keys, Role.KEY, (None,), table=table)
    for call, _ in external_calls(module, _TAKE_KEYS):
        yield from (Need(keys, Role.KEY, (None,)) for keys in call.args)
    for method in module.attributes("update"):
        if (call := module.call_of(method)) and len(call.args) == 1 and _collects_keys(module, method.value):
            yield Need(call.args[0], Role.KEY, (None,))


def _may_take_a_key(module: Module, call: ast.Call) -> bool:
    """A tensor has `add` too, but a set's takes one argument and gives nothing."""
    is_bare = len(call.args) == 1 and isinstance(module.parent(call), ast.Expr | ast.BoolOp | ast.ListComp | ast.Lambda)
    return not qualified_name(module, call.func) and (is_bare or last_name(call.func) != "add")


def _as_spelled(module: Module, key: ast.expr) -> list[ast.expr]:
    """A key of several numbers is often put together first."""
    is_followed = isinstance(key, ast.Name) and age_before(module, SCALAR_TENSORS)
    made = [node for home, node in origins(Site(module, key)) if home is module] if is_followed else []
    tuples: list[ast.expr] = [node for node in made if isinstance(node, ast.Tuple)]
    tuples += [node for node in made if isinstance(node, ast.Call) and is_name(node.func, "tuple")]
    return tuples or [key]


def _collects_keys(module: Module, table: ast.expr) -> bool:
    makers = [(home, getattr(made, "func", made)) for home, made in origins(Site(module, table))]
    return any(qualified_name(*maker) in _TAKE_KEYS for maker in makers)


def _sizes(module: Module) -> Iterator[Need]:
    for call, name in external_calls(module, _SIZES):
        # Only a lone argument of a tensor type is taken for data.
        if len(call.args) == 1 or not name.endswith("Tensor"):
            sizes = filter(None, (argument(call, position) for position in _SIZES[name]))
            yield from (Need(size, Role.SIZE, takes_vectors=not name.startswith("torch.nn.")) for size in sizes)
    for call in module.calls("new"):
        yield from [Need(call.args[0], Role.SIZE, takes_vectors=True)] if len(call.args) == 1 else ()


def _kept_elements(module: Module) -> Iterator[Need]:
    """`old = t[i]`, where `t` or `old` is then changed in place."""
    changed = [node.value for node in module.nodes(ast.Subscript) if is_target(node)]
    changed += [update.target for update in module.nodes(ast.AugAssign)]
    changed += [node.value for node in module.nodes(ast.Attribute) if has_inplace_name(node.attr)]
    by_name = defaultdict(list)
    for node in changed:
        by_name[last_name(_whole(node)), module.function_of(node)].append(node)
    for element in module.nodes(ast.Subscript):
        targets, call = assignment_targets(module, element), module.call_taking(element)
        if is_target(element) or not (targets or (call and last_name(call.func) == "append")):
            continue
        is_swap = isinstance(module.parent(element), ast.Tuple)
        if any(isinstance(target, ast.Subscript) for target in targets) and not is_swap:
            continue
        names = filter(None, (last_name(_whole(element)), *map(last_name, targets)))
        edits = [edit for name in names for edit in by_name[name, module.function_of(element)]]
        if any(
            may_follow(module, element, edit) or module.statement_of(edit) is module.statement_of(element)
            for edit in edits
        ):
            yield Need(element, Role.KEPT, takes_vectors=True)


def _whole(node: ast.expr) -> ast.expr:
    is_part = isinstance(node, ast.Subscript) or (isinstance(node, ast.Attribute) and node.attr == "data")
    return _whole(node.value) if is_part and isinstance(node, ast.Subscript | ast.Attribute) else node


def _texts(module: Module) -> Iterator[Need]:
    for name in module.names("str"):
        match module.parent(name):
            case ast.Call(func, [shown]) if func is name:
                yield Need(shown, Role.TEXT, takes_vectors=True)
            case ast.Call(func, [_, items]) if is_name(func, "map"):
                yield Need(items, Role.TEXT, (None,), takes_vectors=True)
    for call in module.calls("writerow"):
        for row in call.args:
            cells = [Need(cell, Role.TEXT, takes_vectors=True) for cell in getattr(row, "elts", ())]
            yield from cells or [Need(row, Role.TEXT, (None,), takes_vectors=True)]
    for node in module.nodes(ast.BinOp):
        if isinstance(node.op, ast.Mod) and isinstance(template := getattr(node.left, "value", None), str):
            kinds = [kind for kind in _CONVERSION.findall(template) if kind != "%"]
            values = node.right.elts if isinstance(node.right, ast.Tuple) else [node.right]
            shown_whole = [value for kind, value in zip(kinds, values, strict=False) if kind in "sr"]
            yield from (Need(value, Role.TEXT, takes_vectors=True) for value in shown_whole)


def is_table(module: Module, node: ast.expr) -> Table:
    values = values_by_name(module, node).without(Kind.NONE)
    if values.seen_as(Kind.TENSOR, Kind.ARRAY, Kind.SEQUENCE, Kind.SHAPE, Kind.STRING):
        return Table.NO
    if values.seen_as(Kind.MAPPING) or SET in values.each:
        return Table.YES
    if not operand_values(module, node).certainly(Kind.UNKNOWN):
        return Table.YES if any(map(_looks_keys_up, classes_of(Site(module, node)))) else Table.NO
    loaders = [end for end in comes_from(Site(module, node)).ends if isinstance(end.node, ast.Call)]
    names = {qualified_name(end.module, getattr(end.node, "func", node)) for end in loaders}
    return Table.UNPICKLED if names and names <= _UNPICKLING else Table.MAYBE


def _looks_keys_up(cls: Site) -> bool:
    """Whether the `__getitem__` of a class, such as a vocabulary, hands its key to a dictionary."""
    method = find_member(cls, "__getitem__")
    if not method or not isinstance(method.node, FunctionNode) or len(method.node.args.args) != 2:
        return False
    for use in uses_after(method.module, method.node.args.args[1]):
        match method.module.parent(use):
            case ast.Subscript(table) | ast.Call(ast.Attribute(table, "get")):
                if table is not use and operand_values(method.module, table).certainly(Kind.MAPPING):
                    return True
    return False
