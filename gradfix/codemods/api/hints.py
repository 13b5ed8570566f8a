"""Quick tests that spare asking for the value of every sum, quotient and index. They decide no finding alone."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from gradfix.analysis.age import is_maintained
from gradfix.analysis.graph import ADDING_METHODS, Mark, follow, is_widely_used
from gradfix.analysis.names import binding_meanings, files_that_may_use
from gradfix.analysis.syntax import (
    Module,
    Project,
    Site,
    argument,
    assigned_value,
    last_name,
    other_binders,
    per_module,
    positional_parameters,
    returns_of,
)
from gradfix.analysis.torch_ops import words
from gradfix.analysis.values import ask, tables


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
_PASSED_ON = words("""
    sum abs min max next iter list tuple sorted reversed zip enumerate dict OrderedDict getattr deepcopy tqdm
    get pop values items copy setdefault
""")


class _Word(NamedTuple):
    """Every variable, attribute, parameter and function of one name in a file."""

    module: Module
    name: str

    @property
    def project(self) -> Project:
        return self.module.project


def may_be(hint: Hint, module: Module, node: ast.AST) -> bool:
    """Whether the code shows a way from one of the makers to the expression, or a name on that way suggests it.

    Maintained code has long met the errors that these rules look for, so there only a maker in the file counts.
    """
    if ask(module, node):
        return True
    leads = _leads(hint, module, [node])
    return Mark.END in leads or any(_word_may_be(hint, word) for word in leads if isinstance(word, _Word))


def is_named(hint: Hint, node: ast.AST) -> bool:
    """Whether a name in the expression suggests the sort of value."""
    return any(re.search(hint.names, (last_name(part) or "").lower()) for part in ast.walk(node))


def is_spoiled(hint: Hint, node: ast.AST) -> bool:
    """Whether the expression's last step rules the sort of value out."""
    if isinstance(node, ast.Call):
        return last_name(node.func) in hint.spoilers
    if hint is not MASK or not isinstance(node, ast.BinOp):
        return False
    # Arithmetic with a number gives no mask.
    has_number = isinstance(node.left, ast.Constant) or isinstance(node.right, ast.Constant)
    return isinstance(node.op, ast.Div | ast.Pow) or (has_number and isinstance(node.op, ast.Mult | ast.Add))


def _word_may_be(hint: Hint, word: _Word) -> bool:
    answers = _answers(word.module, hint)
    if word.name not in answers:
        trail = follow([word], partial(_step, hint), until=lambda trail: trail.ends)
        is_possible = bool(trail.ends or trail.lost)
        for module, name in trail.route_to(trail.ends[0]) if trail.ends else [word] if trail.lost else trail.steps:
            _answers(module, hint)[name] = is_possible
    return answers[word.name]


@per_module
def _answers(module: Module, hint: Hint) -> dict[str, bool]:
    return {}


def _step(hint: Hint, word: _Word) -> list[_Word | Mark]:
    module, name = word
    if (known := _answers(module, hint).get(name)) is not None:
        return [Mark.END] * known
    if not is_maintained(module) and re.search(hint.names, name.lower()):
        return [Mark.END]
    leads = _leads(hint, module, _all_given(module, name))
    for node in other_binders(module).get(name, ()) if Mark.END not in leads else ():
        if isinstance(node, ast.arg):
            leads += _passed(hint, module, node)
        elif isinstance(node, ast.alias) and _may_leave(module):
            sources = [symbol for symbol in binding_meanings(module, node) if isinstance(symbol, Site)]
            leads += [_Word(source.module, node.name) for source in sources]
    return leads


def _may_leave(module: Module) -> bool:
    """Whether a walk may go on in other files. In a large project it would spend all its time parsing."""
    return not module.project.is_large and not is_maintained(module)


def _leads(hint: Hint, module: Module, expressions: Iterable[ast.AST | None]) -> list[_Word | Mark]:
    """The names that the expressions are made of, or the end if they hold a maker."""
    waiting, found = list(expressions), list[_Word | Mark]()
    for node in waiting:
        if node is None:
            continue
        if (name := last_name(node)) and name != "data":
            if name in hint.makers and (type(node) is ast.Attribute or module.call_of(node)):
                return [Mark.END]
            found.append(_Word(module, name))
        elif type(node) is ast.Compare or (type(node) is ast.Constant and node.value == "uint8"):
            return [Mark.END]
        elif type(node) is not ast.Constant and not is_spoiled(hint, node):
            waiting += _parts(module, node)
    return found


@per_module
def _parts(module: Module, node: ast.AST) -> Sequence[ast.expr | None]:
    match node:
        case ast.Call(func, given, keywords):
            name = (last_name(func) or "").removesuffix("_")
            carried = [getattr(func, "value", None), *given[:1]] if name in _CARRIERS else []
            moved = [getattr(func, "value", None), *given] if name in _PASSED_ON else []
            return [func, *carried, *moved, *(kw.value for kw in keywords if kw.arg == "dtype" or name == "dict")]
        case ast.BinOp(first, _, second) | ast.IfExp(_, first, second):
            return [first, second]
        case ast.Tuple(parts) | ast.List(parts) | ast.Dict(_, parts) | ast.BoolOp(_, parts):
            return parts
        case ast.UnaryOp(operand=inner) | ast.ListComp(inner) | ast.GeneratorExp(inner) | ast.Lambda(body=inner):
            return [inner]
    held = getattr(node, "value", None)
    return [held] if isinstance(held, ast.expr) else []


@per_module
def _all_given(module: Module, name: str) -> list[ast.expr | None]:
    return list(_given(module, name))


def _given(module: Module, name: str) -> Iterator[ast.expr | None]:
    """What is assigned to, put into or returned by anything of this name."""
    for node in module.mentions(name):
        parent = module.parent(node)
        if isinstance(node.ctx, ast.Store):
            yield _source(module, node)
        elif isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Store) and parent.value is node:
            yield _source(module, parent)
        elif isinstance(parent, ast.Attribute) and parent.attr in ADDING_METHODS and (call := module.call_of(parent)):
            yield from call.args
    for definition in other_binders(module).get(name, ()):
        if isinstance(definition, ast.FunctionDef):
            yield from (statement.value for statement in returns_of(module, definition))
        elif isinstance(definition, ast.ClassDef):
            yield from _given(module, "forward") if name != "forward" else ()
    if name in ("saved_tensors", "saved_variables"):
        yield from (saved for call in module.calls("save_for_backward") for saved in call.args)


def _source(module: Module, target: ast.AST) -> ast.expr | None:
    parent = module.parent(target)
    if isinstance(parent, ast.AugAssign):
        return parent.value
    if isinstance(parent, ast.For | ast.comprehension):
        return parent.iter
    return assigned_value(module, target) or (_source(module, parent) if isinstance(parent, ast.Tuple) else None)


def _passed(hint: Hint, module: Module, parameter: ast.arg) -> list[_Word | Mark]:
    """What the calls of the function's name pass: in this file, and for a top-level function in any other."""
    function = module.parent(module.parent(parameter))
    if not isinstance(function, ast.FunctionDef) or parameter.arg in ("self", "ctx"):
        return []
    listed = [node for node in positional_parameters(function) if node.arg not in ("self", "ctx")]
    position, owner = listed.index(parameter) if parameter in listed else None, module.parent(function)
    if function.name == "forward" and position and not is_maintained(module):
        return [Mark.END]
    name = getattr(owner, "name", "") if function.name == "__init__" else function.name
    is_shared = owner is module.tree and _may_leave(module) and not is_widely_used(Site(module, function))
    paths = files_that_may_use(module, name) if is_shared else [module.path]
    callers = filter(None, (module.project.module(path) for path in paths if f"{name}(" in module.project.text(path)))
    return [
        lead
        for caller in callers
        for lead in _leads(hint, caller, (argument(call, position, parameter.arg) for call in caller.calls(name)))
    ]
