"""GF206. A view of a result that used to be contiguous."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from gradfix.analysis.age import LAYOUT_TESTS, failure_fix, is_guarded, is_maintained
from gradfix.analysis.graph import Mark, follow, origins
from gradfix.analysis.syntax import Module, Project, Site, integer, keyword, last_name, per_run
from gradfix.analysis.torch_ops import Operation, as_operation, operations, words
from gradfix.analysis.values import Kind, tables, values_of
from gradfix.codemods._shared_views import relies_on_sharing
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.rewrite.code import rename

_ALIASES = words("detach cpu cuda Variable")
_ELEMENTWISE = frozenset({
    *tables.COMPARISONS, *tables.ARITHMETIC, *tables.DIVISIONS, *tables.CASTS,
    *words("""
        clone type type_as abs neg sign round floor ceil exp log sqrt sigmoid tanh relu leaky_relu zeros_like ones_like
        dropout elu selu
    """),
})  # fmt: skip
_IMAGE_OPERATIONS = words("conv2d max_pool2d avg_pool2d batch_norm")
_CHANNELS_FIRST = [0, 3, 1, 2]


@rule("GF206", "strided-view", triggers=(".view(",))
def strided_view(module: Module) -> Iterator[Diagnostic]:
    """`view` flattens a result that now keeps the layout of a transposed input.

    Comparisons, casts, `clone`, dropout and other elementwise operations used to give a contiguous tensor. Today they
    keep their input's strides, as convolutions do for a batch permuted from channels-last, and `view` then fails.

    Before:

    ```python
    def hits(output, target, k):
        ranked = output.topk(5, 1)[1].t()
        correct = ranked.eq(target.view(1, -1).expand_as(ranked))
        return correct[:k].view(-1).float().sum()
    ```

    After:

    ```python
    def hits(output, target, k):
        ranked = output.topk(5, 1)[1].t()
        correct = ranked.eq(target.view(1, -1).expand_as(ranked))
        return correct[:k].reshape(-1).float().sum()
    ```

    `reshape` may copy, so a view that is written to is only reported. Views of contiguous tensors are left alone.
    """
    for view in operations(module, "view"):
        if not _merges_dimensions(view) or not _is_strided(Site(module, view.operand)):
            continue
        if _keeps_rank(module, view) or is_guarded(module, view.call, LAYOUT_TESTS):
            continue
        message = f"`{module.brief(view.operand)}` keeps the layout of a transposed tensor, so `view` fails on it."
        if relies_on_sharing(module, view.call, view.operand):
            yield Diagnostic(view.call, f"{message} Call `contiguous()` where the tensor is made.")
        else:
            assert isinstance(view.call.func, ast.Attribute)
            edits = rename(module, view.call.func, "reshape")
            yield Diagnostic(view.call, message, failure_fix(Site(module, view.call), edits))


def _merges_dimensions(view: Operation) -> bool:
    sizes = view.call.args
    if len(sizes) == 1 and integer(sizes[0]) is not None:
        return True
    return any(integer(part) == -1 or isinstance(part, ast.BinOp) for part in sizes) and len(sizes) <= 3


def _keeps_rank(module: Module, view: Operation) -> bool:
    rank = values_of(module, view.operand).rank
    return len(view.call.args) >= rank if rank is not None else len(view.call.args) > 2


class _Layout(NamedTuple):
    """A tensor whose layout the viewed one has, and what lies between them."""

    site: Site
    is_computed: bool = False
    is_image: bool = False

    @property
    def project(self) -> Project:
        return self.site.project


def _is_strided(site: Site) -> bool:
    """Whether the value was computed from a transposed tensor by operations that now keep its layout."""
    return bool(follow([_Layout(site)], _layouts_before, until=lambda trail: trail.ends).ends)


def _layouts_before(layout: _Layout) -> Iterator[_Layout | Mark]:
    site, is_computed, is_image = layout
    for module, node in origins(site, True):
        # Through a library's shared helpers, some transposed tensor reaches almost every place.
        if module is not site.module and is_maintained(site.module):
            continue
        operation = as_operation(module, node)
        if operation and operation.name in ("t", "transpose", "permute"):
            fits = not is_image or list(map(integer, operation.call.args)) == _CHANNELS_FIRST
            if is_computed and fits and not _is_transposed(Site(module, operation.operand)):
                yield Mark.END
        elif isinstance(node, ast.Attribute) and node.attr == "T":
            if is_computed and not is_image and not _is_transposed(Site(module, node.value)):
                yield Mark.END
        elif step := _layout_source(module, node, operation):
            source, computes, convolves = step
            yield _Layout(Site(module, source), is_computed or computes, is_image or convolves)


def _is_transposed(site: Site) -> bool:
    steps = [getattr(source.node, "func", source.node) for source in origins(site)]
    return any(
        last_name(part) in ("T", "t", "transpose", "permute") for part in steps if isinstance(part, ast.Attribute)
    )


def _layout_source(module: Module, node: ast.AST, operation: Operation | None) -> tuple[ast.expr, bool, bool] | None:
    """The operand whose layout `node` has, whether `node` is computed from it, and whether by an image layer."""
    match node:
        case ast.Subscript(source, ast.Slice(upper=upper)) if integer(upper) != 1:
            return source, False, False
        case ast.Attribute(source, "data"):
            return source, False, False
        case ast.Compare(left, _, [right]) | ast.BinOp(left, _, right) if not isinstance(
            getattr(node, "op", None), ast.MatMult
        ):
            return right if isinstance(left, ast.Constant) else left, True, False
    if operation and operation.name in _ALIASES:
        return operation.operand, False, False
    if operation and operation.name in _ELEMENTWISE and not keyword(operation.call, "memory_format"):
        return operation.operand, True, False
    if operation and operation.is_function:
        return (operation.operand, True, True) if operation.name in _IMAGE_OPERATIONS else None
    if isinstance(node, ast.Call) and len(node.args) == 1 and _is_dropout(module, node):
        return node.args[0], True, False
    if isinstance(node, ast.Call) and len(node.args) == 1 and _is_image_layer(module, node):
        return node.args[0], True, True
    return None


def _is_dropout(module: Module, call: ast.Call) -> bool:
    made = [source.node for source in origins(Site(module, call.func))] if module.mentions("Dropout") else []
    return any(isinstance(node, ast.Call) and last_name(node.func) == "Dropout" for node in made)


@per_run
def _permutes_images(project: Project) -> bool:
    modules = project.modules_mentioning("permute", re.compile(r"permute\(\s*0,\s*3").search)
    return any(
        list(map(integer, call.args)) == _CHANNELS_FIRST for module in modules for call in module.calls("permute")
    )


def _is_image_layer(module: Module, call: ast.Call) -> bool:
    if not _permutes_images(module.project):
        return False
    layers = values_of(module, call.func)
    is_torch_layer = all(
        isinstance(value.origin, Site) and isinstance(value.origin.node, ast.Call) for value in layers.each
    )
    return layers.certainly(Kind.MODULE) and is_torch_layer and values_of(module, call).rank == len(_CHANNELS_FIRST)
