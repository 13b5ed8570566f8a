"""GF285 and GF286."""

import ast
import re
from collections.abc import Iterator
from itertools import takewhile

from gradfix.analysis.age import function_calls, is_caught
from gradfix.analysis.graph import callees, comes_from, destinations, goes_to, origins
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, argument, facts_at, last_name, same_code, walk
from gradfix.analysis.torch_ops import words
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.code import expression
from gradfix.rewrite.statements import remove_statements, replace_statement

_REGISTERING = ("add_module", "register_buffer", "register_parameter")
_JOINING = ("format", "join")
_YOUNG_METHODS = words("compile buffers bfloat16 xpu ipu mtia to to_empty")
_FIELD = re.compile(r"\{[^{}]*\}|%[-+ #0-9]*\.\d+\w")
_CHECKPOINTS = "The keys of `state_dict` change with it, so rename them when loading an old checkpoint."


@rule("GF285", "dotted-module-name", triggers=(*_REGISTERING, "OrderedDict"))
def dotted_module_name(module: Module) -> Iterator[Diagnostic]:
    """The name of a submodule, buffer or parameter holds a dot, which PyTorch refuses since 0.4.

    The dot becomes an underscore. That changes the keys of `state_dict`: an old checkpoint's `norm.1.weight` must be
    renamed to `norm_1.weight` before it loads. The fix is unsafe if the file spells the name anywhere else.

    A name that `Module` has since taken for a method, such as `compile`, is reported.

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
        if dotted := [part for part in parts if _has_dot(module, part)]:
            edits = [edit for part in dotted for edit in _undotted(module, part)]
            texts = {ast.dump(part) for part in dotted}
            is_elsewhere = any(ast.dump(other) in texts for other in module.nodes(ast.Constant) if other not in known)
            is_elsewhere = is_elsewhere or any(_has_other_uses(Site(module, part), names) for part in dotted)
            fix = Fix.unsafe(edits) if is_elsewhere else Fix.safe(edits)
            yield Diagnostic(name, f"A name in a module may no longer hold a dot; use `_`. {_CHECKPOINTS}", fix)


def _has_other_uses(literal: Site, names: list[ast.expr]) -> bool:
    uses = [(module, use) for module, use, slots in goes_to(literal).ends if not slots and use is not literal.node]
    return any(use not in names and not isinstance(module.parent(use), ast.BinOp) for module, use in uses)


def _given_names(module: Module) -> Iterator[ast.expr]:
    for call in module.calls(*_REGISTERING):
        name = argument(call, 0, "name")
        if name and len(call.args) + len(call.keywords) > 1 and _is_refused(module, name) and not callees(module, call):
            yield name
    for call, _ in function_calls(module, ["torch.nn.Sequential"]) if module.calls("OrderedDict") else ():
        sources = origins(Site(module, call.args[0])) if len(call.args) == 1 else ()
        for where, table in sources:
            if where is module and isinstance(table, ast.Call) and last_name(table.func) == "OrderedDict":
                yield from _keys_of(module, table)


def _is_refused(module: Module, name: ast.expr) -> bool:
    parts = _literal_parts(Site(module, name))
    return getattr(name, "value", None) in _YOUNG_METHODS or any(_has_dot(module, part) for part in parts)


def _has_dot(module: Module, literal: ast.expr) -> bool:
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


def _literal_parts(name: Site) -> list[ast.expr]:
    """The strings and format strings that the name is made of."""
    parts: list[ast.expr] = []
    # A name that has passed a test for dots is judged only by what is written near it.
    is_tested = any("'.'" in test for test, _ in facts_at(*name))
    for module, node in origins(name) if is_tested else [end.site for end in comes_from(name).ends if not end.slots]:
        if module is not name.module:
            continue
        if isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str)):
            parts.append(node)
        elif isinstance(node, ast.BinOp):
            sides = [node.left, node.right] if isinstance(node.op, ast.Add) else [node.left]
            parts += [
                part for side in sides if not isinstance(side, ast.Name) for part in _literal_parts(Site(module, side))
            ]
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in _JOINING:
            parts += [node.func.value] if isinstance(node.func.value, ast.Constant) else []
    return parts


def _undotted(module: Module, literal: ast.expr) -> list[Edit]:
    start = module.span(literal).start
    bare = _FIELD.sub(lambda field: " " * len(field[0]), module.source(literal))
    return [Edit(module.path, start + at, start + at + 1, ("_",)) for at, letter in enumerate(bare) if letter == "."]


@rule("GF286", "buffer-over-attribute", triggers=("register_buffer",))
def buffer_over_attribute(module: Module) -> Iterator[Diagnostic]:
    """`register_buffer` names an attribute that has just been set, which now raises.

    If the buffer is that attribute or its `data`, the assignment becomes the registration. Otherwise the attribute hid
    the buffer, and a person must say which was meant.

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
        stores = [item for item in earlier if isinstance(item, ast.Assign) and _is(item.targets[0], attribute)]
        if stores and not _may_be_buffer_already(module, call, earlier):
            message = f"`{module.brief(stores[0].targets[0])}` is already an attribute, so `register_buffer` raises."
            yield Diagnostic(call, message, _merged(module, call, statement, stores[0], attribute))


def _is(node: ast.expr | None, attribute: ast.Attribute) -> bool:
    return node is not None and ast.unparse(node) == ast.unparse(attribute)


def _may_be_buffer_already(module: Module, call: ast.Call, earlier: list[ast.stmt]) -> bool:
    others = [other for other in module.calls("register_buffer") if other is not call and other.args and call.args]
    owner = module.enclosing(call, ast.ClassDef)
    is_same = [
        same_code(other.args[0], call.args[0]) and module.enclosing(other, ast.ClassDef) is owner for other in others
    ]
    is_dropped = any(
        isinstance(node, ast.Delete) or last_name(node) == "delattr" for item in earlier for node in walk(item)
    )
    return any(is_same) or is_dropped or getattr(module.function_of(call), "name", "__init__") != "__init__"


def _merged(module: Module, call: ast.Call, statement: ast.stmt, store: ast.Assign, attribute: ast.Attribute) -> Fix:
    buffer = argument(call, 1, "tensor")
    if isinstance(buffer, ast.Attribute) and buffer.attr == "data":
        buffer = buffer.value
    if not buffer or len(store.targets) > 1 or len(call.args) != 2 or store not in module.block_of(statement):
        return MANUAL
    is_same_variable = isinstance(buffer, ast.Name) and same_code(buffer, store.value)
    is_same_variable = is_same_variable and origins(Site(module, buffer)) == origins(Site(module, store.value))
    makers = [qualified_name(module, getattr(node, "func", node)) for _, node in origins(Site(module, store.value))]
    if not (_is(buffer, attribute) or is_same_variable) or "torch.nn.Parameter" in makers:
        return MANUAL
    template = "{}({}, {}" + ", {}" * len(call.keywords) + ")"
    texts = [module.source(node) for node in (call.func, call.args[0])]
    registration = expression(module, template, *texts, store.value, *call.keywords)
    return Fix.safe(replace_statement(module, store, registration), remove_statements(module, statement))
