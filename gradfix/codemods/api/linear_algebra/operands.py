"""Whether an operand is sure to be a tensor."""

import ast
from collections.abc import Iterator

from gradfix.analysis.graph import Mark, follow, origins
from gradfix.analysis.names import is_torch_call, qualified_name
from gradfix.analysis.syntax import Module, Site
from gradfix.analysis.values import Kind, values_of


def is_proved_tensor(module: Module, node: ast.expr) -> bool:
    """Whether PyTorch made the value. An object with a `size()`, or its product with a tensor, only looks like one."""

    def operands(value: Site) -> Iterator[Site | Mark]:
        for home, made in origins(value, True):
            match made:
                case ast.Call() if is_torch_call(home, made):
                    yield Mark.END
                case ast.Call(ast.Attribute(owner)) | ast.Subscript(owner) | ast.UnaryOp(_, owner):
                    yield Site(home, owner)
                case ast.Attribute(owner, "T" | "mT" | "data"):
                    yield Site(home, owner)
                case ast.BinOp(left, _, right):
                    yield from (Site(home, left), Site(home, right))
                case _:
                    yield Mark.END if _is_declared(home, made) else Mark.LOST

    return follow([Site(module, node)], operands).proves(bool)


def _is_declared(module: Module, node: ast.AST) -> bool:
    """Whether it is a number, or a parameter that is annotated as a tensor."""
    annotation = getattr(node, "annotation", None)
    is_annotated = annotation is not None and qualified_name(module, annotation) == "torch.Tensor"
    return is_annotated or values_of(module, node).certainly(Kind.NUMBER)
