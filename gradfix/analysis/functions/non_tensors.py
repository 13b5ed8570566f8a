"""The values that are certainly no tensors, and so take no gradient."""

import ast

from gradfix.analysis.graph import attribute_definitions, classes_of, making_calls, origins
from gradfix.analysis.names import external_bases, qualified_name
from gradfix.analysis.syntax import Module, Site
from gradfix.analysis.torch_ops import LAYER_SETTINGS
from gradfix.analysis.values import Kind, values_of

NON_TENSORS = tuple(kind for kind in Kind if kind not in (Kind.TENSOR, Kind.NONE, Kind.UNKNOWN))
_LAYER_SETTINGS = LAYER_SETTINGS | {"eps", "momentum", "p"}


def is_never_tensor(site: Site) -> bool:
    """Whether the value is certainly not a tensor. It may be `None`."""
    ends = origins(site)
    is_plain = all(
        isinstance(part, ast.Lambda | ast.FunctionDef | ast.ClassDef)
        or describes_a_tensor(part)
        or is_setting_of_a_layer(module, part)
        for module, part in ends
    )
    return (bool(ends) and is_plain) or values_of(*site).certainly(Kind.NONE, *NON_TENSORS)


def is_setting_of_a_layer(module: Module, node: ast.AST) -> bool:
    """`self.stride` in a subclass of `nn.Conv2d`, or `conv.stride`."""
    if not isinstance(node, ast.Attribute) or node.attr not in _LAYER_SETTINGS:
        return False
    owner = Site(module, node.value)
    if any(attribute_definitions(cls, node.attr) for cls in classes_of(owner)):
        return False
    kinds = [base for cls in classes_of(owner) for base in external_bases(cls)]
    kinds += [qualified_name(where, made.func) or "" for where, made in making_calls(owner)]
    layers = [kind for kind in kinds if kind.startswith("torch.nn.")]
    return any(layer != "torch.nn.Module" or node.attr == "training" for layer in layers)


def describes_a_tensor(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and node.attr in ("dtype", "device", "layout", "shape", "requires_grad")
