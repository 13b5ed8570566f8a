"""GF232."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_fallback
from gradfix.analysis.graph import arguments_for, origins
from gradfix.analysis.syntax import FunctionNode, Module, Site, default_of, is_none, last_name
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.api.losses.instances import base_constructions, class_that_lost, is_builtin_loss, may_not_reduce
from gradfix.codemods.api.losses.signatures import LOSS_NAMES, LossCall, loss_call
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.code import Operand, expression, rename, replace, string
from gradfix.rewrite.lists import named, set_arguments

_OLD = ("size_average", "reduce")
_MESSAGE = "`size_average` and `reduce` are deprecated; use `reduction`."


@rule("GF232", "size-average", triggers=("size_average", "reduce", "Loss", "_loss", "cross_entropy", "kl_div"))
def size_average(module: Module) -> Iterator[Diagnostic]:
    """A loss is given `size_average`, `reduce` or `reduction="elementwise_mean"`, which are deprecated.

    They may be passed by keyword or position, be computed, or go to `super().__init__` in a subclass. `reduce=False`
    wins over `size_average`, and None counts as true, so a flag that may be None is tested for that too.

    A wrapper that passes on both the old flags and `reduction`, as PyTorch's own losses do, is left alone.
    `reduce="none"` counts as true, which was hardly meant, so it is only reported.

    Before:

    ```python
    import torch.nn.functional as F
    from torch import nn

    criterion = nn.CrossEntropyLoss(weight, False, 255)

    def distance(x, y, average=True):
        return F.mse_loss(x, y, size_average=average)
    ```

    After:

    ```python
    import torch.nn.functional as F
    from torch import nn

    criterion = nn.CrossEntropyLoss(weight, ignore_index=255, reduction="sum")

    def distance(x, y, average=True):
        return F.mse_loss(x, y, reduction="mean" if average else "sum")
    ```
    """
    for call in _candidates(module):
        loss = loss_call(module, call)
        if not loss:
            continue
        flags, reduction = [flag for name in _OLD if (flag := loss.given(name))], loss.given("reduction")
        is_old = any(isinstance(name, ast.Constant) if reduction else True for name in flags if not is_none(name))
        if is_old and getattr(loss.given("reduce"), "value", None) in ("none", "sum"):
            message = "`reduce` takes any word for true, so it is not heeded; `reduction` was probably meant."
            yield Diagnostic(call, message)
        elif is_old and not is_fallback(module, call):
            yield Diagnostic(call, _MESSAGE, _fix(module, loss))
        elif reduction and _is_elementwise_mean(reduction) and not is_fallback(module, call):
            fix = Fix.safe(replace(module, reduction, "{}", string(module, "mean", call)))
            yield Diagnostic(reduction, "The reduction `elementwise_mean` is deprecated; use `mean`.", fix)


def _is_elementwise_mean(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value == "elementwise_mean"


def _candidates(module: Module) -> list[ast.Call]:
    """The calls that may be of a loss, by their name or their arguments."""
    given = [node for node in module.nodes(ast.keyword) if node.arg in _OLD or _is_elementwise_mean(node.value)]
    by_keyword = [call for passed in given if isinstance(call := module.parent(passed), ast.Call)]
    renamed = [alias.asname for alias in module.nodes(ast.alias) if alias.asname and alias.name in LOSS_NAMES]
    by_name = [call for call in module.calls(*LOSS_NAMES, *renamed, "__init__") if call.args]
    subclasses = [
        call
        for call in module.nodes(ast.Call)
        if (last_name(call.func) or "").endswith("Loss")
        and any(isinstance(passed, ast.Constant) for passed in call.args)
    ]
    return list(dict.fromkeys([*by_keyword, *by_name, *subclasses]))


def _fix(module: Module, loss: LossCall) -> Fix:
    call, reduction = loss.call, _reduction(module, loss)
    first_old = loss.parameters.index("size_average")
    is_starred = any(isinstance(passed, ast.Starred) for passed in call.args)
    if not reduction or len(call.args) > (first_old if is_starred else len(loss.parameters)):
        return MANUAL
    edits = _with_reduction(module, loss, reduction, first_old)
    # What `**` hides may hold the other flag, or `reduction`. The flags override that, but for `batchmean`.
    is_plain = all(given.arg and getattr(given.value, "value", None) != "batchmean" for given in call.keywords)
    return Fix.safe(edits) if is_plain else Fix.unsafe(edits)


def _with_reduction(module: Module, loss: LossCall, reduction: Operand, first_old: int) -> list[Edit]:
    call, replaced = loss.call, (*_OLD, "reduction")
    old = [given for given in call.keywords if given.arg in replaced]
    if len(old) == 1 and len(call.args) <= first_old:
        return rename(module, old[0], "reduction") + replace(module, old[0].value, "{}", reduction)
    later = zip(loss.parameters[first_old:], call.args[first_old:], strict=False)
    keywords: list[Operand] = [named(module, name, value) for name, value in later if name not in replaced]
    position = len(keywords) + next((i for i, given in enumerate(call.keywords) if given.arg in replaced), 0)
    keywords += [given for given in call.keywords if given.arg not in replaced]
    keywords.insert(position, named(module, "reduction", reduction))
    return set_arguments(module, call, [*call.args[:first_old], *keywords])


def _reduction(module: Module, loss: LossCall) -> Operand | None:
    average, reduce = (loss.given(name) for name in _OLD)
    if isinstance(average, ast.Attribute) and _forwards_own_reduction(module, average, reduce):
        return expression(module, "{}.reduction", average.value)
    mean, total, none = (string(module, name, loss.call) for name in ("mean", "sum", "none"))
    reduced = _choice(module, average, mean, total)
    return reduced and _choice(module, reduce, reduced, none)


def _forwards_own_reduction(module: Module, average: ast.expr, reduce: ast.expr | None) -> bool:
    cls = class_that_lost(module, average, "size_average")
    if cls and not reduce:
        return not any(may_not_reduce(construction) for _, construction in base_constructions(cls))
    return bool(cls and class_that_lost(module, reduce, "reduce"))


def _choice(module: Module, flag: ast.expr | None, if_set: Operand, otherwise: str) -> Operand | None:
    if not flag or is_none(flag):
        return if_set
    if isinstance(flag, ast.Constant):
        return if_set if flag.value else otherwise
    if _is_set(module, flag):
        if isinstance(flag, ast.UnaryOp) and isinstance(flag.op, ast.Not):
            return expression(module, "{} if {} else {}", otherwise, flag.operand, if_set)
        return expression(module, "{} if {} else {}", if_set, flag, otherwise)
    if any(isinstance(part, ast.Call) for part in ast.walk(flag)):
        return expression(module, "{} if {} in (True, None) else {}", if_set, flag, otherwise)
    return expression(module, "{0} if {1} or {1} is None else {2}", if_set, flag, otherwise)


def _is_set(module: Module, flag: ast.expr) -> bool:
    """Whether the flag is shown not to be None, which stands for true."""
    if any(class_that_lost(module, flag, name) for name in _OLD):
        return True
    if isinstance(flag, ast.Attribute) and flag.attr in _OLD and is_builtin_loss(module, flag.value):
        return True
    if values_of(module, flag).seen_as(Kind.NONE):
        return False
    return all(_is_never_none(*source) for source in origins(Site(module, flag)))


def _is_never_none(module: Module, node: ast.AST) -> bool:
    """A parameter whose default is a value, and that no call in sight may set to None, is taken at its word."""
    if isinstance(node, ast.arg):
        function = module.parent(module.parent(node))
        default = default_of(function, node) if isinstance(function, FunctionNode) else None
        if default:
            hidden = [
                given for _, given in arguments_for(Site(module, node)) if isinstance(given, ast.keyword | ast.Starred)
            ]
            return not is_none(default) and not hidden
        passed = origins(Site(module, node), True)
        return all(isinstance(operand, ast.expr) and _is_never_none(where, operand) for where, operand in passed)
    is_test = isinstance(node, ast.Compare | ast.UnaryOp)
    return is_test or (isinstance(node, ast.expr) and values_of(module, node).certainly(Kind.NUMBER))
