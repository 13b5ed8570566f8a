"""GF208. Reductions kept their dimension before PyTorch 0.2."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import Age, age_of, is_guarded, is_maintained, is_old
from gradfix.analysis.graph import Mark, comes_from, destinations, follow, goes_to, origins
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Module,
    Site,
    integer,
    is_target,
    keyword,
    last_name,
    same_code,
    walk,
)
from gradfix.analysis.torch_ops import (
    Operation,
    operation_on,
    operation_taking,
    operations,
)
from gradfix.analysis.values import Kind, imports_library, option_declarations, tables, values_of
from gradfix.codemods.api.kept_dimension.partners import partner_of_unknown_shape
from gradfix.codemods.api.kept_dimension.reductions import (
    REDUCTIONS,
    dropped_dimension,
    result_parts,
    same_shape_after,
    same_shape_operands,
)
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.lists import add_arguments, named

_SQUEEZED = (0, 2)


@rule("GF208", "kept-dimension", triggers=["getattr(", *(f".{name}(" for name in REDUCTIONS)])
def kept_dimension(module: Module) -> Iterator[Diagnostic]:
    """A reduction whose result is expected to keep its dimension.

    Before PyTorch 0.2, `x.sum(1)` had the rank of `x`. Today the dimension is dropped, so expanding the result to the
    shape of `x` fails, or runs along the wrong axis if the sizes happen to match.

    Before, with `--from-torch 0.1`:

    ```python
    def normalize(counts):
        return counts / counts.sum(1).expand_as(counts)
    ```

    After:

    ```python
    def normalize(counts):
        return counts / counts.sum(1, keepdim=True).expand_as(counts)
    ```

    A reduction that is expanded to its own input is reported in code of any age, with an unsafe fix. Every reduction
    along a dimension is fixed if `--from-torch` or a pin names a release before 0.2, and reported if only old idioms
    suggest one. That includes a reduction that is chosen by name with `getattr`. A result that is flattened or
    squeezed at once is the same either way, and is left alone.

    Before 0.2, `x.max(1)[1] == labels` paired a column with a vector, since only the counts had to agree. Today that
    broadcasts to a matrix. So a result that meets another tensor, element by element, is only reported, unless that
    one is seen to have the kept dimension too.
    """
    for reduction in (*operations(module, *REDUCTIONS), *_looked_up(module)):
        dim = dropped_dimension(module, reduction) if _may_matter(module, reduction.call) else None
        if dim and (found := _diagnose(module, reduction, dim)) and not is_guarded(module, reduction.call):
            yield found


def _may_matter(module: Module, reduction: ast.Call) -> bool:
    """In code that is younger than the change, only an expansion can expect the dimension."""
    age, expansions = age_of(module), module.attributes("expand", "expand_as")
    if is_maintained(module):
        return module.function_of(reduction) in map(module.function_of, expansions)
    return bool(expansions or (age and min(age.release, age.oldest or age.release) < _SQUEEZED))


def _looked_up(module: Module) -> Iterator[Operation]:
    """`getattr(x, name)(1)` and `getattr(torch, name)(x, 1)`, where every name in sight is a reduction of one form."""
    for lookup in module.calls("getattr") if is_old(module) else ():
        calls = [
            call
            for where, use in destinations(Site(module, lookup))
            if where is module and (call := module.call_of(use))
        ]
        if len(lookup.args) != 2 or not calls:
            continue
        owner, names = lookup.args[0], _names(module, lookup.args[1])
        if names and names <= set(REDUCTIONS) and len({tables.REDUCTIONS[name] for name in names}) == 1:
            if qualified_name(module, owner) == "torch":
                yield from (Operation(call, max(names), call.args[0], True) for call in calls if call.args)
            elif not qualified_name(module, owner):
                yield from (Operation(call, max(names), owner, False) for call in calls)


def _names(module: Module, name: ast.expr) -> set[str]:
    """The strings that the expression is seen to be, also as an option's default and choices."""
    written = [end.node for end in comes_from(Site(module, name)).ends]
    for option in {node.attr for node in written if isinstance(node, ast.Attribute)}:
        for call in option_declarations(module, option):
            written += [part for given in call.keywords if given.arg in ("default", "choices") for part in walk(given)]
    return {node.value for node in written if isinstance(node, ast.Constant) and isinstance(node.value, str)}


def _diagnose(module: Module, reduction: Operation, dim: ast.expr) -> Diagnostic | None:
    call, age = reduction.call, age_of(module)
    message = f"`{module.brief(call)}` kept its dimension before PyTorch 0.2, and drops it today."
    uses = _uses(module, reduction)
    if any(use.module.attribute_of(use.node) in ("dim", "ndim", "ndimension", "unsqueeze_") for use in uses):
        return None
    is_expanded = integer(dim) != 0 and any(_expands_to_input(module, reduction, use) for use in uses)
    kept_it = age is not None and age.release < _SQUEEZED
    if is_expanded and values_of(module, reduction.operand).rank != 1:
        message = (
            f"`{module.brief(call)}` drops its dimension, so expanding it to its input fails or uses another axis."
        )
        edits = _keeping(module, call)
        return Diagnostic(call, message, Fix.safe(edits) if age and kept_it and age.is_stated else Fix.unsafe(edits))
    expects_dimension = any(_expects_dimension(*use, integer(dim)) for use in uses)
    if age and not kept_it and age.oldest == (0, 1) and expects_dimension:
        age, kept_it = Age(age.oldest), True
    if not age or not kept_it or (uses and all(_ignores_dimension(*use) for use in uses)):
        return None
    operand = values_of(module, reduction.operand)
    if operand.seen_as(Kind.ARRAY) or not operand.seen_as(Kind.TENSOR, Kind.UNKNOWN):
        return None
    is_tensor = (
        reduction.is_function or operand.seen_as(Kind.TENSOR) or keyword(call, "dim") or _has_tensor_method(uses)
    )
    # Otherwise it may be NumPy's method of the same name.
    if not is_tensor and not (age.is_stated and imports_library(module, "torch")):
        return None
    if any(_is_in_dot(*use) for use in uses):
        return Diagnostic(call, f"{message} It cannot simply be kept, since `dot` now takes only vectors.")
    if integer(dim) != 0 and not expects_dimension and (partner := partner_of_unknown_shape(module, reduction)):
        other = partner.module.brief(partner.node)
        return Diagnostic(call, f"{message} Keep it only if `{other}` has it too: the two broadcast today.")
    if is_tensor:
        return Diagnostic(call, age.explain(message), age.fix(_keeping(module, call)), age.note)
    return Diagnostic(call, message, Fix.unsafe(_keeping(module, call)))


def _keeping(module: Module, call: ast.Call) -> list[Edit]:
    return add_arguments(module, call, named(module, "keepdim", "True"))


def _has_tensor_method(uses: list[Site]) -> bool:
    return any(use.module.attribute_of(use.node) in (*tables.TENSOR_ONLY, "expand") for use in uses)


def _uses(module: Module, reduction: Operation) -> list[Site]:
    """Where the result is used, after any operations that keep its shape."""
    return [end.site for result in result_parts(module, reduction) for end in goes_to(result, same_shape_after).ends]


def _expands_to_input(module: Module, reduction: Operation, use: Site) -> bool:
    expansion = operation_on(*use)
    if not expansion or expansion.name not in ("expand_as", "expand") or not expansion.call.args:
        return False
    target = expansion.call.args[0]
    if len(expansion.call.args) > 1:
        if not (whole := _measured(use.module, expansion.call.args)):
            return False
        target = whole
    elif expansion.name == "expand":
        sized = [
            part.value for part in walk(target) if isinstance(part, ast.Attribute) and part.attr in ("size", "shape")
        ]
        if len(sized) != 1 or any(isinstance(part, ast.Constant) for part in walk(target)):
            return False
        target = sized[0]
    return bool(_shape_sources(module, reduction.operand) & _shape_sources(use.module, target))


def _measured(module: Module, sizes: list[ast.expr]) -> ast.expr | None:
    """`x`, if the sizes are `x.size(0), x.size(1)` and so on, in order."""
    owners = []
    for position, size in enumerate(sizes):
        match [source.node for source in origins(Site(module, size))]:
            case [ast.Call(ast.Attribute(owner, "size"), [index])] | [
                ast.Subscript(ast.Attribute(owner, "shape"), index)
            ] if integer(index) == position:
                owners.append(owner)
            case _:
                return None
    return owners[0] if all(same_code(relative, owners[0]) for relative in owners) else None


def _shape_sources(module: Module, node: ast.expr) -> set[str]:
    """The variables that `node` has the shape of: `{"x"}` for `x.pow(2) + 1`."""
    reached = follow([Site(module, node)], _same_shape_before).ends
    return {ast.unparse(site.node) for site in reached if not isinstance(site.node, ast.Constant)}


def _same_shape_before(site: Site) -> list[Site | Mark]:
    if operands := same_shape_operands(*site):
        return [Site(site.module, operand) for operand in operands]
    return [Mark.END, *(source for source in origins(site) if last_name(site.node) and same_shape_operands(*source))]


def _expects_dimension(module: Module, use: ast.AST, dim: int | None) -> bool:
    parent, operation = module.parent(use), operation_on(module, use)
    if isinstance(parent, ast.Subscript) and isinstance(parent.slice, ast.Tuple) and dim and not is_target(parent):
        return len(parent.slice.elts) == dim + 1 and integer(parent.slice.elts[dim]) == 0
    if not operation or not dim:
        return False
    return operation.name in ("expand", "expand_as", "repeat", "t") or (
        operation.name == "squeeze" and integer(operation.argument(0, "dim")) == dim
    )


def _is_in_dot(module: Module, use: ast.AST) -> bool:
    """`dot` flattened its operands, and takes only vectors today."""
    operation = operation_on(module, use) or operation_taking(module, use)
    return operation is not None and operation.name == "dot"


def _ignores_dimension(module: Module, use: ast.AST) -> bool:
    if _is_in_dot(module, use):
        return True
    if not (operation := operation_on(module, use)):
        return False
    is_total = operation.name in ("squeeze", *REDUCTIONS) and not operation.argument(0, "dim")
    return is_total or operation.name in ("view", "view_as")
