"""Gradients that reach a Module's parameter from outside its class, which the search by value misses."""

import ast

from gradfix.analysis.functions import outside_attributes
from gradfix.analysis.gradients import paths_from
from gradfix.analysis.graph import classes_of, origins
from gradfix.analysis.names import class_of_self, is_store
from gradfix.analysis.syntax import Site, assigned_value


def is_trained_from_outside(tensor: Site) -> bool:
    """Whether `self.name` may be tied to another layer's parameter, or enter a loss as `layer.name`."""
    module, node = tensor
    if not isinstance(node, ast.Attribute) or not (cls := class_of_self(module, node.value)):
        return False
    return any(
        _is_tied(use) if is_store(use) else _has_unknown_owner(use) and bool(paths_from(use).backward_calls)
        for use in outside_attributes(cls, node.attr)
        if cls in (classes := classes_of(_owner(use))) or not classes
    )


def _owner(attribute: Site) -> Site:
    assert isinstance(attribute.node, ast.Attribute)
    return Site(attribute.module, attribute.node.value)


def _is_tied(store: Site) -> bool:
    return isinstance(assigned_value(*store), ast.Attribute)


def _has_unknown_owner(attribute: Site) -> bool:
    """The owner is a loop variable, a parameter or an item, and not a layer that is built in sight."""
    return not all(isinstance(origin.node, ast.Call) for origin in origins(_owner(attribute)))
