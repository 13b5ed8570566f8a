"""How the pair that an old function returned is taken apart."""

import ast

from gradfix.analysis.graph import destinations
from gradfix.analysis.syntax import FunctionNode, Module, Site, binding_of, integer, uses_of
from gradfix.codemods.api.linear_algebra.calls import OldCall
from gradfix.model import Edit
from gradfix.rewrite.code import Code, replace


def keep_only_first(old: OldCall, first: Code) -> list[Edit]:
    """Put `first` in place of the call, if the second result is thrown away."""
    module = old.module
    match parent := module.parent(old.call):
        case ast.Subscript(ctx=ast.Load()) if parent.value is old.call and integer(parent.slice) == 0:
            return replace(module, parent, "{}", first)
        case ast.Attribute(ctx=ast.Load()) if parent.attr == old.signature.fields[0]:
            return replace(module, parent, "{}", first)
        case ast.Assign(targets=[ast.Tuple(elts=[kept, ast.Name() as dropped]) as pair]):
            if not isinstance(kept, ast.Starred) and _is_unused(module, dropped):
                return replace(module, pair, "{}", kept) + replace(module, old.call, "{}", first)
    return []


def _is_unused(module: Module, target: ast.Name) -> bool:
    binding = binding_of(module, target)
    is_private = binding and (isinstance(binding.scope, FunctionNode) or target.id.startswith("_"))
    return bool(binding and is_private and not uses_of(module, binding))


def index_named_fields(old: OldCall) -> list[Edit]:
    """A helper returns a plain tuple, so `result.solution` becomes `result[0]`."""
    fields, edits = old.signature.fields, []
    for module, node in destinations(Site(old.module, old.call), True) if fields else ():
        if (name := module.attribute_of(node)) in fields:
            edits += replace(module, module.parent(node), f"{{}}[{fields.index(name)}]", node)
    return edits
