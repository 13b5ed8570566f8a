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
    argument,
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
            ends = [end.site for end in comes_from(site, _listed).ends if not end.slots]
            return [Mark.END] if qualified_name(*site) else [end for end in ends if _may_be_layer(*end)]
        if qualified_name(module, node.func) == "torch.nn.Sequential":
            return [Site(module, last) for last in _last_layer(module, node)] or [Mark.END]
        made = [result for factory in callees(module, node) for result in results_of(factory)]
        return made or _last_of_subclass(site) or [Mark.END]

    return follow([model], inner).ends


def _may_be_layer(module: Module, node: ast.AST) -> bool:
    return isinstance(node, ast.Call) or bool(qualified_name(module, node))


def _last_of_subclass(layer: Site) -> list[Site]:
    """The last layer that a subclass of `Sequential` hands to the constructor of its base."""
    stacks = [cls for cls in classes_of(layer) if "torch.nn.Sequential" in external_bases(cls)]
    return [
        Site(cls.module, last)
        for cls in stacks
        if not find_member(cls, "forward") and "add_module" not in map(last_name, walk(cls.node))
        for call in cls.module.calls("__init__")
        if cls.module.contains(cls.node, call)
        for last in _last_layer(cls.module, call)
    ]


def _listed(module: Module, node: ast.AST) -> ast.AST | None:
    return argument(node, 0) if isinstance(node, ast.Call) and last_name(node.func) == "ModuleList" else None


def is_saving_layer(layer: Site) -> bool:
    name = qualified_name(layer.module, getattr(layer.node, "func", layer.node)) or ""
    saving = _LAYERS if isinstance(layer.node, ast.Call) else KEEP_THEIR_RESULT
    return name.startswith("torch.") and name.rpartition(".")[2] in saving


def _last_layer(module: Module, stack: ast.Call) -> Sequence[ast.AST]:
    """Of a list that is built up, it is the one that is written last, or first if reversed, if that is always added."""
    if not stack.args or not isinstance(listed := stack.args[-1], ast.Starred):
        return layers_in(module, stack)[-1:]
    layers = members(Site(module, listed.value))
    if any(layer.module.function_of(layer.node) is not module.function_of(stack) for layer in layers):
        return []
    written = (layer.node for layer in layers if layer.module is module)
    last = sorted(written, key=module.span, reverse=_is_reversed(module, listed.value))[-1:]
    appended = [layer for layer in last if last_name(getattr(module.parent(layer), "func", layer)) != "insert"]
    return [layer for layer in appended if facts_at(module, layer) <= facts_at(module, stack)]


def _is_reversed(module: Module, layers: ast.expr) -> bool:
    steps = [step.node for step in comes_from(Site(module, layers), slots=(None,)).steps if step.slots]
    copies = [node for node in steps if called_name(node) == "reversed" or integer(_step_of_slice(node)) == -1]
    return (len(copies) + reversals(module, layers)) % 2 == 1


def _step_of_slice(node: ast.AST) -> ast.expr | None:
    return node.slice.step if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice) else None


def reversals(module: Module, items: ast.expr) -> int:
    """How many times the function calls `reverse()` on a list."""
    mentions = mentions_like(module, items) if "reverse" in module.words else []
    return sum(module.method_call(mention, "reverse") is not None for mention in mentions)
