"""Quick tests that spare asking for the value of every sum, quotient and index. They decide no finding alone."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from gradfix.analysis.names import is_class, meaning
from gradfix.analysis.syntax import (
    Module,
    argument,
    assigned_value,
    last_name,
    per_module,
    positional_parameters,
    returns_of,
)
from gradfix.analysis.torch_ops import words
from gradfix.analysis.values import tables


@dataclass(frozen=True, eq=False)
class Hint:
    """The variable names that suggest a sort of value, the operations that make one, and those that never give one."""

    names: str
    makers: frozenset[str]
    spoilers: frozenset[str] = frozenset()


_NEVER_WHOLE = tables.FLOATING | words("float double half mean norm item size len FloatTensor")
MASK = Hint(
    r"mask|valid|keep|hit|correct|select|match|bool|byte|ignore|(?:^|_)(?:pos|neg|is|fg|bg)(?:_|$)",
    tables.COMPARISONS | words("byte bool ByteTensor BoolTensor uint8"),
    _NEVER_WHOLE | words("sum cumsum long int pow"),
)
WHOLE_TENSOR = Hint(
    r"ind(?:s|ex|ices)?(?:_|$)|idx|(?:^|_)ids?(?:_|$)|label|target|position|lengths|correct|offsets",
    words("argmax argmin argsort topk sort max min nonzero long int byte arange randperm randint multinomial tensor")
    | tables.COMPARISONS
    | words("LongTensor IntTensor ByteTensor int32 int64 uint8 from_numpy"),
    _NEVER_WHOLE,
)
SCALAR = Hint(
    r"loss|cost|criterion|err|prec|acc|score|total|norm",
    frozenset({*tables.REDUCTIONS, *tables.LOSS_FUNCTIONS, *tables.LOSS_MODULES, "dot", "dist", "trace", "tensor"}),
)
_CARRIERS = frozenset({
    *tables.PRESERVING, *tables.RESHAPING, *tables.SHAPED_AS, *tables.ARITHMETIC,
    *words("squeeze unsqueeze t transpose permute flatten to type astype Variable from_numpy cat stack any all"),
    *words("gather index_select narrow sum cumsum sqrt exp log div numpy"),
})  # fmt: skip
_MOST_STEPS = 12
_MOST_FILES = 4


def may_be(hint: Hint, module: Module, node: ast.AST, steps: int = _MOST_STEPS) -> bool:
    """Whether the code shows a way from one of the makers to the expression, or a name on that way suggests it.

    Variables are told apart by name alone. What a function of another file returns may be anything.
    """
    if is_spoiled(hint, node):
        return False
    match node:
        case ast.Compare():
            return True
        case ast.Attribute(attr=name) if name in hint.makers:
            return True
        case ast.Name(name) | ast.Attribute(attr=name) if name != "data":
            return _name_may_be(hint, module, name, steps)
        case ast.Call(ast.Name() as func) if getattr(callee := meaning(module, func), "module", module) is not module:
            return not is_class(callee) or re.search(hint.names, func.id.lower()) is not None
    return getattr(node, "value", None) == "uint8" or any(may_be(hint, module, each, steps) for each in _parts(node))


def is_spoiled(hint: Hint, node: ast.AST) -> bool:
    """Whether the expression's last step rules the sort of value out."""
    if isinstance(node, ast.Call):
        return last_name(node.func) in hint.spoilers
    # Arithmetic with a number gives no mask.
    if hint is MASK and isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div | ast.Pow):
        return True
    operands = (node.left, node.right) if isinstance(node, ast.BinOp) and hint is MASK else ()
    is_arithmetic = isinstance(getattr(node, "op", None), ast.Mult | ast.Add)
    return is_arithmetic and any(isinstance(each, ast.Constant) for each in operands)


def _parts(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Attribute(inner) | ast.Subscript(inner) | ast.UnaryOp(operand=inner) | ast.ListComp(inner):
            return [inner]
        case ast.BinOp(first, _, second) | ast.IfExp(_, first, second):
            return [first, second]
        case ast.Tuple(parts) | ast.List(parts):
            return parts
        case ast.Call(func, given, keywords):
            is_carrier = (last_name(func) or "").removesuffix("_") in _CARRIERS
            carried = [getattr(func, "value", func), *given[:1]] if is_carrier else []
            return [func, *carried, *(each.value for each in keywords if each.arg == "dtype")]
    return []


def _name_may_be(hint: Hint, module: Module, name: str, steps: int) -> bool:
    known = _answers(module, hint)
    if name not in known and steps:
        known[name] = re.search(hint.names, name.lower()) is not None
        known[name] = known[name] or any(may_be(hint, module, each, steps - 1) for each in _given(module, name))
        known[name] = known[name] or any(may_be(hint, *each, steps - 1) for each in _given_elsewhere(module, name))
    return known.get(name, True)


@per_module
def _answers(module: Module, hint: Hint) -> dict[str, bool]:
    return {}


def _given(module: Module, name: str) -> list[ast.expr]:
    """What is assigned to, passed for or returned by anything of this name."""
    targets = [each for each in module.mentions(name) if isinstance(each.ctx, ast.Store)]
    found = [_source(module, each) for each in targets]
    for function in _functions(module).get(name, ()):
        parameters = [each.arg for each in positional_parameters(function) if each.arg not in ("self", "ctx")]
        if name in parameters:
            found += [argument(call, parameters.index(name), name) for call in module.calls(function.name)]
        else:
            found += [each.value for each in returns_of(module, function)]
    return [each for each in found if each]


def _given_elsewhere(module: Module, name: str) -> Iterator[tuple[Module, ast.expr]]:
    """What a few other files pass for a parameter of this name, of a top-level function."""
    for function in _functions(module).get(name, ()):
        parameters = [each.arg for each in positional_parameters(function)]
        if name not in parameters or module.parent(function) is not module.tree:
            continue
        paths = [path for path in module.project.mentioning(function.name) if path != module.path]
        for other in filter(None, map(module.project.module, paths if len(paths) <= _MOST_FILES else ())):
            given = [argument(call, parameters.index(name), name) for call in other.calls(function.name)]
            yield from ((other, each) for each in given if each)


def _source(module: Module, target: ast.AST) -> ast.expr | None:
    parent = module.parent(target)
    if isinstance(parent, ast.AugAssign):
        return parent.value
    if isinstance(parent, ast.For | ast.comprehension):
        return parent.iter
    return assigned_value(module, target) or (_source(module, parent) if isinstance(parent, ast.Tuple) else None)


@per_module
def _functions(module: Module) -> dict[str, list[ast.FunctionDef]]:
    """The functions that have each name, or a parameter of that name."""
    found = defaultdict(list)
    for function in module.nodes(ast.FunctionDef):
        for name in (function.name, *(each.arg for each in positional_parameters(function))):
            found[name].append(function)
    return found
