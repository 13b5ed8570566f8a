"""The layer that gives a model's result, through factories, lists and stacks."""

import ast
from collections.abc import Sequence

from gradfix.analysis.graph import (
    Mark,
    callees,
    classes_of,
    comes_from,
    follow,
    members,
    results_of,
)
from gradfix.analysis.memory import (
    layers_in,
)
from gradfix.analysis.names import external_bases, find_member, qualified_name
from gradfix.analysis.syntax import (
    Module,
    Site,
    body_of,
    called_name,
    facts_at,
    integer,
    last_name,
    mentions_like,
    walk,
)
from gradfix.analysis.torch_ops import KEEP_THEIR_RESULT

_LAYERS = ("ReLU", "Sigmoid", "Tanh", "Softmax", "LogSoftmax")


def final_layers(model: Site) -> list[Site]:
    """The constructions of the layers that may give a model's result, through factories, lists and stacks."""

    def inner(site: Site) -> Sequence[Site | Mark]:
        module, node = site
        if not isinstance(node, ast.Call):
            ends = [end.site for end in comes_from(site).ends if not end.slots]
            return [Mark.END] if qualified_name(*site) else [end for end in ends if _may_be_layer(*end)]
        if qualified_name(module, node.func) == "torch.nn.Sequential":
            return _last_layer(module, node) or [Mark.END]
        made = [result for factory in callees(module, node) for result in results_of(factory)]
        return made or _last_of_subclass(site) or [Mark.END]

    return follow([model], inner).ends


def _may_be_layer(module: Module, node: ast.AST) -> bool:
    return isinstance(node, ast.Call) or bool(qualified_name(module, node))


def _last_of_subclass(layer: Site) -> list[Site]:
    """The last layer that a subclass of `Sequential` hands to the constructor of its base."""
    stacks = [cls for cls in classes_of(layer) if "torch.nn.Sequential" in external_bases(cls)]
    return [
        last
        for cls in stacks
        if not find_member(cls, "forward") and "add_module" not in map(last_name, walk(cls.node))
        for call in cls.module.calls("__init__")
        if cls.module.contains(cls.node, call)
        for last in _last_layer(cls.module, call)
    ]


def is_saving_layer(layer: Site) -> bool:
    name = qualified_name(layer.module, getattr(layer.node, "func", layer.node)) or ""
    saving = _LAYERS if isinstance(layer.node, ast.Call) else KEEP_THEIR_RESULT
    return name.startswith("torch.") and name.rpartition(".")[2] in saving


def layers_before(module: Module, call: ast.Call, write: ast.AST | None) -> list[Site]:
    """The layer of a list whose result a write is sure to meet: that of `layers[-1]`, or one that a loop runs."""
    listed = next((step.site for step in comes_from(Site(module, call.func)).steps if step.slots == (None,)), None)
    if not listed or listed.module is not module:
        return []
    match loop := module.parent(module.statement_of(call)):
        case ast.For(iter=iterated, body=body) if module.contains(iterated, listed.node):
            if any(isinstance(node, ast.Break | ast.Continue) for node in walk(loop)):
                return []
            if write and module.contains(loop, write):
                is_each_turn = module.statement_of(write) in body and not isinstance(listed.node, ast.Subscript)
                items = members(listed) if is_each_turn else []
                return [item for item in items if is_saving_layer(item) and not facts_at(*item)]
        case _ if integer(getattr(module.parent(listed.node), "slice", None)) != -1:
            return []
    return [layer for item in _last_item(listed) for layer in final_layers(item)]


def _last_layer(module: Module, stack: ast.Call) -> list[Site]:
    if not stack.args or not isinstance(listed := stack.args[-1], ast.Starred):
        return [Site(module, layer) for layer in layers_in(module, stack)[-1:]]
    return _last_item(Site(module, listed.value))


def _last_item(listed: Site) -> list[Site]:
    """Of a list that is built up, it is the one that is written last, or first if reversed, if that is always added.

    A list that is cut short may end with any of its items.
    """
    module, layers = listed.module, members(listed)
    steps = [step.site for step in comes_from(listed, slots=(None,)).steps if step.slots]
    if any(_is_cut_short(*step) for step in steps):
        return layers
    if len({body_of(*layer) for layer in layers}) > 1:
        return []
    copies = [node for _, node in steps if called_name(node) == "reversed" or integer(_step_of_slice(node)) == -1]
    is_reversed = (len(copies) + reversals(module, listed.node)) % 2 == 1
    written = (layer.node for layer in layers if layer.module is module)
    last = sorted(written, key=module.span, reverse=is_reversed)[-1:]
    appended = [layer for layer in last if called_name(module.parent(layer)) != "insert"]
    return [Site(module, layer) for layer in appended if facts_at(module, layer) <= facts_at(*listed)]


def _is_cut_short(module: Module, items: ast.AST) -> bool:
    if isinstance(items, ast.Subscript):
        return isinstance(items.slice, ast.Slice) and items.slice.upper is not None
    return _count_calls(module, items, "pop") > 0


def _step_of_slice(node: ast.AST) -> ast.expr | None:
    return node.slice.step if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice) else None


def reversals(module: Module, items: ast.AST) -> int:
    """How many times the function calls `reverse()` on a list."""
    return _count_calls(module, items, "reverse")


def _count_calls(module: Module, items: ast.AST, method: str) -> int:
    mentions = mentions_like(module, items) if method in module.words and isinstance(items, ast.expr) else []
    return sum(module.method_call(mention, method) is not None for mention in mentions)
