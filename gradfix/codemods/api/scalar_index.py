"""GF201. Index 0 of a 0-dimensional tensor."""

import ast
import re
from collections.abc import Iterator

from gradfix.analysis.age import RANK_TESTS, age_before, age_of, failure_fix, is_guarded, is_old
from gradfix.analysis.graph import Place, destinations, goes_to, origins
from gradfix.analysis.names import is_torch_call, qualified_name
from gradfix.analysis.syntax import Module, Site, called_name, integer, is_name, last_name, walk
from gradfix.analysis.torch_ops import consumers, in_arithmetic, index_holder, operation_taking
from gradfix.analysis.values import Kind, Values, imports_library, is_reconfigured, uses_torch, values_of
from gradfix.codemods.api import hints
from gradfix.codemods.api._counts import is_count
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import replace
from gradfix.rewrite.imports import spell
from gradfix.rewrite.pruning import prune_statements

_SCALAR_TENSORS = (0, 4)
_LOSS_NAME = re.compile(r"(?i:loss|cost|penalty|criterion)|^err(?:[A-Z_]|$)")
_NOT_TENSORS = (Kind.SEQUENCE, Kind.MAPPING, Kind.SHAPE, Kind.STRING, Kind.MODULE, Kind.OTHER)
_PASSES = ("forward", "backward")
_NUMBER_TAKERS = frozenset(
    {"float", "int", "round", "format", "print", "isnan", "isinf", "exp", "add_scalar", "update"}
)


@rule("GF201", "scalar-index", triggers=("[0]",))
def scalar_index(module: Module) -> Iterator[Diagnostic]:
    """`.data[0]`, `[0]` or `.numpy()[0]` on a 0-dimensional tensor.

    Losses and full reductions were vectors of one element before PyTorch 0.4. Today they have no dimension, and
    indexing them raises an error.

    Before:

    ```python
    import torch.nn.functional as F

    def evaluate(output, target):
        loss = F.nll_loss(output, target)
        return loss.data[0]
    ```

    After:

    ```python
    import torch.nn.functional as F

    def evaluate(output, target):
        loss = F.nll_loss(output, target)
        return loss.item()
    ```

    The fix is safe when the value is seen to have one element: a reduced loss, a full reduction, arithmetic on those,
    or a value on which `backward()` is called. A bare `[0]` that may carry a gradient is dropped instead, since
    `item()` would cut the graph; so is one on an integer that goes on as a tensor. The fix is unsafe when only a name
    such as `loss` suggests a scalar, or when the value is a scalar on one path and a vector on another. Where the other
    path is out of sight, code from before 0.4 gets `reshape(-1)[0].item()`, which is right for both. Vectors, matrices
    and other objects are left alone.
    """
    for node in module.nodes(ast.Subscript):
        found = integer(node.slice) == 0 and _may_index_a_tensor(module, node) and _diagnose(module, node)
        if found and not is_guarded(module, node, RANK_TESTS) and not _is_attempt(module, node):
            yield found


def _may_index_a_tensor(module: Module, node: ast.Subscript) -> bool:
    """A quick test, since most uses of `[0]` are on lists and shapes."""
    tensor, steps = _unwrapped(node.value)
    if steps & {"data", "numpy"}:
        return True
    is_sizes = last_name(tensor.func if isinstance(tensor, ast.Call) else tensor) in ("shape", "size", "split")
    if is_sizes or isinstance(module.parent(node), ast.Subscript):
        return False
    is_gradient = isinstance(tensor, ast.Name) and getattr(module.function_of(node), "name", "") == "backward"
    return is_gradient or hints.may_be(hints.SCALAR, module, tensor)


def _is_attempt(module: Module, node: ast.AST) -> bool:
    """Whether the statement is alone in a `try` that expects it to fail, or in the handler of one."""
    holder = module.parent(module.statement_of(node))
    attempt = module.parent(holder) if isinstance(holder, ast.ExceptHandler) else holder
    return (
        isinstance(attempt, ast.Try)
        and any(last_name(part) == "item" for part in walk(attempt))
        and len(attempt.body) == 1
    )


def _unwrapped(node: ast.expr) -> tuple[ast.expr, set[str]]:
    """The tensor under `.data`, `.cpu()`, `.detach()`, `.numpy()` and `.tolist()`, and which of these were applied."""
    steps = set[str]()
    while True:
        match node:
            case ast.Attribute(inner, "data" as step) if not is_name(inner, "self"):
                pass
            case ast.Call(ast.Attribute(inner, "cpu" | "detach" | "numpy" | "tolist" as step), [], []):
                pass
            case _:
                return node, steps
        node = inner
        steps.add(step)


def _diagnose(module: Module, node: ast.Subscript) -> Diagnostic | None:
    tensor, steps = _unwrapped(node.value)
    # A sum that starts at 0 or None is a tensor by the time it is indexed.
    values = values_of(module, tensor).without(Kind.NUMBER, Kind.NONE)
    is_legacy_form = bool(steps & {"data", "numpy"})
    if not values.each or values.seen_as(*_NOT_TENSORS):
        return None
    if values.seen_as(Kind.ARRAY) and (steps or values.rank != 0):
        return None
    if not is_legacy_form and not values.certainly(Kind.TENSOR, Kind.ARRAY):
        return None
    place = Site(module, node)
    message = f"`{module.brief(node)}` indexes a 0-dimensional tensor, which is an error."
    if not isinstance(node.ctx, ast.Load):
        if values.rank == 0:
            return Diagnostic(node, message, failure_fix(place, replace(module, node.slice, "..."), ranks=[tensor]))
        return _suspect_store(module, node, tensor, values) if steps == {"data"} else None
    if values.rank == 0 or (_has_one_element(values, is_legacy_form) and not _may_be_a_row(module, node, values)):
        return Diagnostic(node, message, failure_fix(place, _unindexed(module, node, values), ranks=[tensor]))
    return _suspect(module, node, tensor, values) if is_legacy_form or _has_mixed_ranks(values) else None


def _suspect_store(module: Module, node: ast.Subscript, tensor: ast.expr, values: Values) -> Diagnostic | None:
    """`atleast_1d` gives a view and leaves other ranks alone, so it is right whatever the rank turns out to be."""
    is_element = isinstance(tensor, ast.Subscript) and values_of(module, tensor.value).seen_as(Kind.TENSOR)
    is_likely = _has_scalar(values) or (values.rank is None and is_element and age_of(module) is not None)
    if not is_likely or not values.certainly(Kind.TENSOR):
        return None
    message = f"`{module.brief(node)}` is an error if `{module.brief(tensor)}` is a 0-dimensional tensor."
    edits = replace(module, node.value, "{}({})", spell(module, "torch.atleast_1d", node), node.value)
    return Diagnostic(node, message, Fix.safe(edits))


def _has_scalar(values: Values) -> bool:
    return any(value.rank == 0 for value in values.each)


def _has_mixed_ranks(values: Values) -> bool:
    return _has_scalar(values) and all(value.rank is not None for value in values.each)


def _has_one_element(values: Values, is_legacy_form: bool) -> bool:
    if not all(value.has_one_element and (value.rank or 0) <= 1 for value in values.each) or values.rank == 1:
        return False
    return _has_scalar(values) or is_legacy_form


def _may_be_a_row(module: Module, node: ast.Subscript, values: Values) -> bool:
    """A tensor of one element may have any rank, and then `[0]` runs. A number must do wherever the result goes."""
    if _has_scalar(values):
        return False
    if is_old(module):
        return any(_is_iterated(*use) for use in destinations(Site(module, node)))
    is_old_idiom = "data" in _unwrapped(node.value)[1]
    for where, use, slots in goes_to(Site(module, node)).ends:
        is_returned = isinstance(where.parent(use), ast.Return)
        if not ((slots or is_returned) and is_old_idiom) and not _takes_number(where, use):
            return True
    return False


def _is_iterated(module: Module, use: ast.AST) -> bool:
    parent = module.parent(use)
    return getattr(parent, "iter", None) is use or last_name(getattr(parent, "func", parent)) in ("list", "len")


def _unindexed(module: Module, node: ast.Subscript, values: Values) -> list[Edit]:
    tensor, steps = _unwrapped(node.value)
    is_array = "numpy" in steps or values.seen_as(Kind.ARRAY)
    is_detached = is_array or steps & {"data", "detach", "tolist"} or is_count(module, tensor)
    is_number = "tolist" in steps or _is_plain_integer(module, node, values)
    if is_number or not _stays_an_object(module, node, may_carry_gradient=not is_detached):
        return replace(module, node, "{}.item()", tensor)
    if values.rank != 0:
        return replace(module, node, "{}.reshape(-1)[0]", node.value)
    match statement := module.parent(node):
        case ast.Assign([ast.Name(name)]) if is_name(node.value, name) and not is_array:
            return prune_statements(module, [statement])
    return replace(module, node, "{}[()]" if is_array else "{}", node.value)


def _is_plain_integer(module: Module, node: ast.Subscript, values: Values) -> bool:
    """An index or a label that nothing takes for a tensor. As a tensor it would be no key of a set or a dictionary."""
    if not values.dtype or values.dtype.is_floating:
        return False
    trail = goes_to(Site(module, node), _in_operator)
    if any(map(_may_take_tensor, trail.ends)) or any(not place.slots for place in trail.lost):
        return False
    return any(_takes_number(*step.site) for step in trail.steps)


def _in_operator(module: Module, node: ast.AST) -> ast.AST | None:
    parent = module.parent(node)
    return parent if isinstance(parent, ast.Compare | ast.UnaryOp | ast.BinOp) else None


def _may_take_tensor(use: Place) -> bool:
    module, node, slots = use
    if call := module.call_taking(node):
        is_builtin = (qualified_name(module, call.func) or "").startswith("builtins.")
        return not is_builtin and (is_torch_call(module, call) or called_name(call) not in _NUMBER_TAKERS)
    is_result = isinstance(module.parent(node), ast.Return) and getattr(module.function_of(node), "name", "") in _PASSES
    return is_result or (not slots and module.attribute_of(node) is not None)


def _stays_an_object(module: Module, node: ast.Subscript, may_carry_gradient: bool) -> bool:
    """Whether a Python number would not do: it has no tensor methods and no gradient."""
    if not may_carry_gradient:
        uses = consumers(Site(module, node), lambda *_: None)
        return module.attribute_of(node) is not None or any(use.module.attribute_of(use.node) for use in uses)
    if module.attribute_of(node) or getattr(module.function_of(node), "name", "") in _PASSES:
        return True
    takers = [end.module.call_taking(end.node) for end in goes_to(Site(module, node)).ends if end.slots]
    if any(called_name(taker) in ("cat", "stack") for taker in takers):
        return True
    return any(_may_be_differentiated(*use) for use in consumers(Site(module, node), _in_sum))


def _in_sum(module: Module, node: ast.AST) -> ast.AST | None:
    parent = module.parent(node)
    if isinstance(parent, ast.UnaryOp | ast.ListComp | ast.GeneratorExp | ast.List):
        return parent
    if isinstance(parent, ast.Call) and is_name(parent.func, "sum"):
        return parent
    return in_arithmetic(module, node, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow)


def _may_be_differentiated(module: Module, use: ast.AST) -> bool:
    parent = module.parent(use)
    if isinstance(parent, ast.AugAssign) and parent.value is use:
        name = last_name(parent.target) or ""
        return any(_leaves(module, mention) for mention in module.mentions(name)) or not name
    operation = operation_taking(module, use)
    return _leaves(module, use) or (operation is not None and operation.is_function)


def _leaves(module: Module, node: ast.AST) -> bool:
    """Whether a method is called on the value, or it goes where it cannot be followed."""
    statement = module.statement_of(node)
    if any(last_name(part) in ("backward", "grad") for part in walk(statement)) and isinstance(statement, ast.Expr):
        return last_name(getattr(statement.value, "func", statement)) in ("backward", "grad")
    is_stored = isinstance(statement, ast.Assign) and module.contains(statement.value, node)
    is_in_call = any(
        isinstance(above, ast.Call) and last_name(above.func) in _NUMBER_TAKERS for above in module.ancestors(node)
    )
    return module.attribute_of(node) is not None or (
        not is_in_call
        and (isinstance(statement, ast.Return) or (is_stored and not isinstance(module.parent(node), ast.Dict)))
    )


def _suspect(module: Module, node: ast.Subscript, tensor: ast.expr, values: Values) -> Diagnostic | None:
    """A place where the rank is not settled."""
    code = module.brief(node)
    is_vector = any(value.rank and not value.single for value in values.each)
    if _has_scalar(values):
        template = "{}.reshape(-1)[0]" if is_vector else "{}.item()"
        message = f"`{code}` is an error where the value is a 0-dimensional tensor, as it is on at least one path."
        if not is_vector and age_before(module, _SCALAR_TENSORS) and _is_used_as_number(module, node):
            # It was a number on every path, so the other values have one dimension at most.
            return Diagnostic(node, message, Fix.safe(replace(module, node, "{}.reshape(-1)[0].item()", tensor)))
        edits = replace(module, node, template, node.value) if is_vector else _unindexed(module, node, values)
        return Diagnostic(node, message, Fix.unsafe(edits))
    if (
        is_vector
        or values.rank is not None
        or module.attribute_of(node)
        or (isinstance(module.parent(node), ast.Subscript) and not index_holder(module, node))
    ):
        return None
    # A Variable had no `numpy()`, so `detach().numpy()` is younger than scalars with a dimension.
    if _unwrapped(node.value)[1] - {"cpu"} == {"detach", "numpy"} or _has_dimensions(module, tensor):
        return None
    is_likely = _is_named_loss(tensor) or _is_used_as_number(module, node) or _is_squeezed(module, tensor)
    if not is_likely or not uses_torch(module.project):
        return None
    message = f"`{code}` is an error if `{module.brief(tensor)}` is a 0-dimensional tensor; if it is, use `item()`."
    return Diagnostic(node, message, Fix.unsafe(replace(module, node, "{}.item()", tensor)))


def _has_dimensions(module: Module, tensor: ast.expr) -> bool:
    """A layer's weight or bias, or a loss that is told not to reduce."""
    if isinstance(tensor, ast.Attribute) and tensor.attr in ("weight", "bias"):
        return True
    return all(_is_unreduced(*source) for source in origins(Site(module, tensor), True))


def _is_unreduced(module: Module, node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    layers = origins(Site(module, node.func), True)
    calls = [node, *(layer.node for layer in layers if not is_reconfigured(layer, "reduction"))]
    flags = {ast.unparse(flag) for call in calls if isinstance(call, ast.Call) for flag in call.keywords}
    return bool(flags & {"reduction='none'", "reduce=False"})


def _is_named_loss(tensor: ast.expr) -> bool:
    """`loss`, `criterion(...)`, `losses[k]`, `log["loss"]` or `getattr(self, "loss_" + name)`."""
    named = (
        tensor.func if isinstance(tensor, ast.Call) else tensor.value if isinstance(tensor, ast.Subscript) else tensor
    )
    is_looked_up = isinstance(tensor, ast.Subscript) or is_name(named, "getattr")
    keys = [str(part.value) for part in walk(tensor) if isinstance(part, ast.Constant)] if is_looked_up else []
    return any(_LOSS_NAME.search(name) for name in (last_name(named) or "", *keys))


def _is_squeezed(module: Module, tensor: ast.expr) -> bool:
    """`squeeze()` left one dimension before PyTorch 0.4, and may leave none today."""
    made = [source.node for source in origins(Site(module, tensor))]
    return any(
        isinstance(source, ast.Call) and last_name(source.func) == "squeeze" and not source.args for source in made
    )


def _is_used_as_number(module: Module, node: ast.Subscript) -> bool:
    """Whether this looks like reading a number, as opposed to taking the first image of a batch."""
    uses = [*destinations(Site(module, node)), *consumers(Site(module, node), lambda *_: None)]
    return not any(use.module.attribute_of(use.node) for use in uses) and any(_takes_number(*use) for use in uses)


def _takes_number(module: Module, use: ast.AST) -> bool:
    parent = module.parent(use)
    is_logged = isinstance(parent, ast.Dict | ast.List) or (
        isinstance(parent, ast.Call) and last_name(parent.func) == "append"
    )
    if is_logged:
        return imports_library(module, "torch")
    if isinstance(parent, ast.Call):
        return last_name(parent.func) in _NUMBER_TAKERS
    if index_holder(module, use) or isinstance(parent, ast.Slice):
        return True
    holder = module.parent(parent) if isinstance(parent, ast.Tuple) else parent
    return isinstance(holder, ast.AugAssign | ast.Compare | ast.FormattedValue | ast.BinOp | ast.UnaryOp)
