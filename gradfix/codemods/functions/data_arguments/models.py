"""Whether a model may have a layer among its parts."""

import ast
from collections.abc import Collection, Sequence

from gradfix.analysis.graph import ADDING_METHODS, Mark, direct_sources, follow, wrapped_module
from gradfix.analysis.names import class_of_self, classes_meant, is_store, project_lineage, qualified_name
from gradfix.analysis.syntax import Site, called_name, passed_values, walk
from gradfix.analysis.values import Kind, values_of

_CONTAINERS = ("List", "Dict", "Parallel")
_ADDS_A_PART = {*ADDING_METHODS, "add_module", "register_module", "setattr"}


def may_hold(model: Site, layers: Collection[Site | None]) -> bool:
    """Whether an instance of one of these classes may be in the model. None stands for any class of the project."""

    def parts(site: Site) -> Sequence[Site | Mark]:
        module, node = site
        if sources := direct_sources(site):
            return sources
        if values_of(*site).certainly(Kind.NUMBER, Kind.STRING, Kind.NONE, Kind.TENSOR, Kind.ARRAY):
            return []
        if not isinstance(node, ast.Call):
            return [Mark.END]
        if wrapped := wrapped_module(module, node):
            return [Site(module, wrapped)]
        name = qualified_name(module, node.func) or ""
        if name == "torch.nn.Sequential" and node.args:
            return [Site(module, layer) for layer in passed_values(node)]
        if name.startswith("torch.nn."):
            return [Mark.END] * name.endswith((*_CONTAINERS, "Sequential"))
        classes = [above for cls in classes_meant(module, node.func) for above in project_lineage(cls)]
        if not classes or None in layers or any(cls in layers for cls in classes):
            return [Mark.END]
        return [part for cls in classes for part in _stored_by(cls)]

    return bool(follow([model], parts, until=lambda trail: trail.ends).ends)


def _stored_by(cls: Site) -> Sequence[Site | Mark]:
    module, definition = cls
    if any(called_name(node) in _ADDS_A_PART for node in walk(definition)):
        return [Mark.END]
    own = [node for node in walk(definition) if isinstance(node, ast.Attribute) and class_of_self(module, node.value)]
    return [store for node in own if is_store(store := Site(module, node))]
