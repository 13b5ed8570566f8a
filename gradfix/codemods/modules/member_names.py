"""GF285 and GF286."""

import ast
import re
from collections.abc import Iterator
from itertools import takewhile

from gradfix.analysis.age import age_before, function_calls, is_caught, is_defined_in_project, is_old
from gradfix.analysis.graph import callees, calls_of, comes_from, destinations, goes_to, origins
from gradfix.analysis.names import class_of_self, find_member, qualified_name
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Site,
    argument,
    assigned_value,
    facts_at,
    is_none,
    is_target,
    last_name,
    mentions_like,
    per_round,
    same_code,
    walk,
)
from gradfix.analysis.torch_ops import words
from gradfix.analysis.values import Kind, values_of
from gradfix.analysis.volatile import truth
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.code import expression
from gradfix.rewrite.statements import remove_statements, replace_statement

_REGISTERING = ("add_module", "register_buffer", "register_parameter")
_GIVE_PATHS = ("named_parameters", "named_modules")
_NO_DOTS = (0, 4)
_JOINING = ("format", "join")
_YOUNG_METHODS = words("compile buffers bfloat16 xpu ipu mtia to to_empty")
_FIELD = re.compile(r"\{[^{}]*\}|%[-+ #0-9]*\.\d+\w")
_CHECKPOINTS = "The keys of `state_dict` change with it, so rename them when loading an old checkpoint."


@rule("GF285", "dotted-module-name", triggers=(*_REGISTERING, "OrderedDict"))
def dotted_module_name(module: Module) -> Iterator[Diagnostic]:
    """The name of a submodule, buffer or parameter holds a dot, which PyTorch refuses since 0.4.

    The dot becomes an underscore. That changes the keys of `state_dict`: an old checkpoint's `norm.1.weight` must be
    renamed to `norm_1.weight` before it loads. The fix is unsafe if the file spells the name anywhere else, or if
    the project loads weights in a way that skips unknown keys, as `strict=False` does.

    A name that `Module` has since taken for a method, such as `compile`, is reported. So is, in code from before 0.4,
    one that is made of a name from `named_parameters` or `named_modules`.

    Before:

    ```python
    main.add_module("pyramid.{0}.conv".format(width), convolution)
    ```

    After:

    ```python
    main.add_module("pyramid_{0}_conv".format(width), convolution)
    ```
    """
    names = [name for name in _given_names(module) if not is_caught(module, name, {"KeyError"})]
    literals = {name: _literal_parts(Site(module, name)) for name in names}
    known = {part for parts in literals.values() for part in parts}
    for name, parts in literals.items():
        if isinstance(name, ast.Constant) and name.value in _YOUNG_METHODS:
            yield Diagnostic(name, f"`Module` now has a method `{name.value}`; choose another name. {_CHECKPOINTS}")
        if dotted := [part for part in parts if _has_dot(*part)]:
            edits = [edit for part in dotted for edit in _undotted(*part)]
            texts = {ast.dump(part.node) for part in dotted}
            homes = dict.fromkeys([module, *(part.module for part in dotted)])
            others = [other for home in homes for other in home.nodes(ast.Constant) if Site(home, other) not in known]
            is_elsewhere = any(ast.dump(other) in texts for other in others)
            is_elsewhere = is_elsewhere or any(_has_other_uses(part, names) for part in dotted)
            method = last_name(getattr(module.call_taking(name), "func", name)) or ""
            may_be_own = method in _REGISTERING and not is_old(module) and is_defined_in_project(module, method)
            load = _lenient_load(module)
            fix = Fix.unsafe(edits) if is_elsewhere or may_be_own or load else Fix.safe(edits)
            message = f"A name in a module may no longer hold a dot; use `_`. {_CHECKPOINTS}"
            yield Diagnostic(name, f"{message} {load.where} would skip the old keys." if load else message, fix)
    for call in module.calls(*_REGISTERING):
        given = argument(call, 0, "name")
        if given and _holds_a_path(Site(module, given)) and age_before(module, _NO_DOTS):
            yield Diagnostic(given, "The names of nested members hold dots, which raise here; replace them with `_`.")


@per_round()
def _lenient_load(module: Module) -> Site | None:
    """A `load_state_dict` that leaves a layer as it was made if the checkpoint has another name for it."""
    for home in dict.fromkeys([module, *module.project.modules_mentioning("load_state_dict")]):
        for call in home.calls("load_state_dict"):
            strict, state = argument(call, 1, "strict"), argument(call, 0, "state_dict")
            uses = mentions_like(home, state) if isinstance(state, ast.Name) else []
            if (strict and not truth(strict)) or any(home.method_call(use, "update") for use in uses):
                return Site(home, call)
    return None


def _holds_a_path(name: Site) -> bool:
    def parts(module: Module, node: ast.AST) -> list[ast.expr] | None:
        if isinstance(node, ast.BinOp):
            return [node.left, *getattr(node.right, "elts", [node.right])]
        return node.args if isinstance(node, ast.Call) and last_name(node.func) == "format" else None

    # A name that is tested at all may be known to have no dot.
    is_tested = any(
        part.id in test for part in walk(name.node) if type(part) is ast.Name for test, _ in facts_at(*name)
    )
    listings = [end.node for end in comes_from(name, parts).ends if end.slots == (None, 0)]
    return not is_tested and any(last_name(getattr(node, "func", node)) in _GIVE_PATHS for node in listings)


def _has_other_uses(literal: Site, names: list[ast.expr]) -> bool:
    uses = [(module, use) for module, use, slots in goes_to(literal).ends if not slots and use is not literal.node]
    return any(use not in names and not isinstance(module.parent(use), ast.BinOp) for module, use in uses)


def _given_names(module: Module) -> Iterator[ast.expr]:
    for call in module.calls(*_REGISTERING):
        name = argument(call, 0, "name")
        if name and len(call.args) + len(call.keywords) > 1 and _is_refused(module, name) and not callees(module, call):
            yield name
    for call, _ in function_calls(module, ["torch.nn.Sequential"]) if module.calls("OrderedDict") else ():
        sources = origins(Site(module, call.args[0]), True) if len(call.args) == 1 else ()
        for where, table in sources:
            if where is module and isinstance(table, ast.Call) and last_name(table.func) == "OrderedDict":
                yield from _keys_of(module, table)


def _is_refused(module: Module, name: ast.expr) -> bool:
    parts = _literal_parts(Site(module, name))
    return getattr(name, "value", None) in _YOUNG_METHODS or any(_has_dot(*part) for part in parts)


def _has_dot(module: Module, literal: ast.AST) -> bool:
    return "." in _FIELD.sub("", module.source(literal))


def _keys_of(module: Module, table: ast.Call) -> Iterator[ast.expr]:
    steps = comes_from(Site(module, table.args[0]), slots=(None, 0)).steps if table.args else ()
    pairs = [node for where, node, slots in steps if where is module and slots == (0,)]
    yield from (pair.elts[0] for pair in pairs if isinstance(pair, ast.Tuple | ast.List) and pair.elts)
    for where, use in destinations(Site(module, table)):
        if (
            where is module
            and isinstance(store := module.parent(use), ast.Subscript)
            and isinstance(store.ctx, ast.Store)
        ):
            yield store.slice


def _literal_parts(name: Site) -> list[Site]:
    """The strings and format strings that the name is made of."""
    # A name that has passed a test for dots is judged only by what is written near it.
    if any("'.'" in test for test, _ in facts_at(*name)):
        parts = [Site(module, part) for module, node in origins(name) for part in _templates(module, node) or [node]]
    else:
        parts = [end.site for end in comes_from(name, _templates).ends if not end.slots]
    return [
        part
        for part in parts
        if isinstance(part.node, ast.JoinedStr) or isinstance(getattr(part.node, "value", None), str)
    ]


def _templates(module: Module, node: ast.AST) -> list[ast.AST] | None:
    match node:
        case ast.BinOp(left, operator, right):
            return [left, right] if isinstance(operator, ast.Add) else [left]
        case ast.Call(ast.Attribute(ast.Constant() as template, name)) if name in _JOINING:
            return [template]
    return None


def _undotted(module: Module, literal: ast.AST) -> list[Edit]:
    start = module.span(literal).start
    bare = _FIELD.sub(lambda field: " " * len(field[0]), module.source(literal))
    return [Edit(module.path, start + at, start + at + 1, ("_",)) for at, letter in enumerate(bare) if letter == "."]


@rule("GF286", "buffer-over-attribute", triggers=("register_buffer",))
def buffer_over_attribute(module: Module) -> Iterator[Diagnostic]:
    """`register_buffer` names an attribute that the constructor has set, which now raises.

    If the buffer is that attribute or is made in the same way, or the attribute is `None`, the assignment becomes a
    registration. Otherwise the attribute hid the buffer, and a person must say which was meant.

    Before:

    ```python
    import torch

    class Memory(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.bias = torch.zeros(4)
            self.register_buffer("bias", self.bias)
    ```

    After:

    ```python
    import torch

    class Memory(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("bias", torch.zeros(4))
    ```
    """
    for call in module.calls("register_buffer"):
        statement, name = module.parent(call), argument(call, 0, "name")
        if not isinstance(statement, ast.Expr) or not isinstance(call.func, ast.Attribute):
            continue
        if (
            not isinstance(name, ast.Constant)
            or not str(name.value).isidentifier()
            or is_caught(module, call, {"KeyError"})
        ):
            continue
        attribute = ast.Attribute(call.func.value, str(name.value), ast.Load())
        branches = takewhile(lambda above: isinstance(above, ast.If), module.ancestors(statement))
        places = [module.place_of(module.statement_of(inner)) for inner in (statement, *branches)]
        earlier = [item for block, index in places for item in block[:index]]
        stores = [item for item in earlier if isinstance(item, ast.Assign) and same_code(attribute, item.targets[0])]
        message = f"`{ast.unparse(attribute)}` is already an attribute, so `register_buffer` raises."
        is_in_constructor = getattr(module.function_of(call), "name", "__init__") == "__init__"
        if stores and is_in_constructor and not _may_be_buffer_already(module, attribute.attr, earlier):
            fix = _merged(module, call, statement, stores[0], attribute)
            yield Diagnostic(call, message, _declared(module, call, stores[0]) if fix is MANUAL else fix)
        elif not (stores and is_in_constructor) and (store := _set_by_constructor(module, call, attribute)):
            yield Diagnostic(call, message, _declared(module, call, store))


def _set_by_constructor(module: Module, call: ast.Call, attribute: ast.Attribute) -> ast.Assign | None:
    """The assignment that every instance starts with, if nothing deletes the attribute or registers it first."""
    cls = class_of_self(module, attribute.value)
    constructor = find_member(cls, "__init__") if cls else None
    if cls and constructor and constructor.node is module.function_of(call):
        constructor = find_member(cls, "__init__", skip_own=True)
    if not constructor or constructor.module is not module or not isinstance(constructor.node, FunctionNode):
        return None
    is_deleted = any(isinstance(access.ctx, ast.Del) for access in module.attributes(attribute.attr))
    if is_deleted or module.calls("delattr") or module.attributes("__dict__"):
        return None
    for statement in constructor.node.body:
        if isinstance(statement, ast.Assign) and same_code(attribute, statement.targets[0]):
            return statement
        if any(_may_register(module, node, attribute.attr) for node in walk(statement)):
            break
    return None


def _may_register(module: Module, node: ast.AST, name: str) -> bool:
    if not isinstance(node, ast.Call):
        return False
    if last_name(node.func) == "register_buffer":
        given = argument(node, 0, "name")
        return not isinstance(given, ast.Constant) or given.value == name
    helpers = [helper.function for helper in callees(module, node)]
    return any(last_name(part) == "register_buffer" for _, function in helpers for part in walk(function))


def _declared(module: Module, call: ast.Call, store: ast.Assign) -> Fix:
    """A buffer may be registered again, so the assignment can be the first registration."""
    target, name, buffer = store.targets[0], argument(call, 0, "name"), argument(call, 1, "tensor")
    if len(store.targets) > 1 or not isinstance(target, ast.Attribute) or not name:
        return MANUAL
    is_kept = same_code(target, buffer) and values_of(module, store.value).seen_as(Kind.TENSOR)
    if not (is_none(store.value) or is_kept) or _is_parameter(Site(module, store.value)):
        return MANUAL
    registration = expression(module, "{}.register_buffer({}, {})", target.value, module.source(name), store.value)
    # A tensor enters `state_dict` sooner than it did, and a buffer takes nothing but tensors.
    function = module.function_of(call)
    is_reached = function and not facts_at(module, call) and calls_of(Site(module, function))
    later = [
        assigned_value(module, node)
        for node in module.attributes(target.attr)
        if is_target(node) and node is not target
    ]
    are_tensors = all(value and values_of(module, value).certainly(Kind.TENSOR, Kind.NONE) for value in later)
    make = Fix.safe if (is_reached and are_tensors) or (is_none(store.value) and not later) else Fix.unsafe
    return make(replace_statement(module, store, registration))


def _is_parameter(value: Site) -> bool:
    return "torch.nn.Parameter" in (qualified_name(home, getattr(node, "func", node)) for home, node in origins(value))


def _may_be_buffer_already(module: Module, name: str, earlier: list[ast.stmt]) -> bool:
    is_dropped = any(
        isinstance(node, ast.Delete) or last_name(node) == "delattr" for item in earlier for node in walk(item)
    )
    return is_dropped or any(_may_register(module, node, name) for item in earlier for node in walk(item))


def _merged(module: Module, call: ast.Call, statement: ast.stmt, store: ast.Assign, attribute: ast.Attribute) -> Fix:
    buffer = argument(call, 1, "tensor")
    if isinstance(buffer, ast.Attribute) and buffer.attr == "data":
        buffer = buffer.value
    if not buffer or len(store.targets) > 1 or len(call.args) != 2 or store not in module.block_of(statement):
        return MANUAL
    pairs = [pair for pair in zip(walk(buffer), walk(store.value), strict=False) if isinstance(pair[0], ast.Name)]
    is_alike = same_code(buffer, store.value) and all(
        origins(Site(module, one)) == origins(Site(module, other)) or qualified_name(module, one)
        for one, other in pairs
    )
    if not (same_code(attribute, buffer) or is_alike) or _is_parameter(Site(module, store.value)):
        return MANUAL
    template = "{}({}, {}" + ", {}" * len(call.keywords) + ")"
    texts = [module.source(node) for node in (call.func, call.args[0])]
    registration = expression(module, template, *texts, store.value, *call.keywords)
    return Fix.safe(replace_statement(module, store, registration), remove_statements(module, statement))
