"""GF261."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import age_before, is_fallback, may_be_older_than
from gradfix.analysis.graph import constructions
from gradfix.analysis.names import find_member, is_class, qualified_name
from gradfix.analysis.syntax import (
    Module,
    Site,
    argument,
    assignment_targets,
    facts_at,
    integer,
    is_target,
    last_name,
    walk,
)
from gradfix.analysis.torch_ops import OPERATIONS
from gradfix.codemods.api.schedulers.order import schedulers_in, steps_of, training_after
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Edit, Fix, Span
from gradfix.rewrite.code import expression, string
from gradfix.rewrite.lines import ends_line, line_start, starts_line
from gradfix.rewrite.statements import (
    can_wrap,
    comment,
    insert_after,
    insert_before,
    moved_statement,
    remove_statements,
    start_with_comments,
    wrap_in_block,
)

_STEPS_LAST = (1, 1)
# The position of `last_epoch`, for the schedulers whose rate stays as it is when they step to epoch 0 once more.
_CAN_START_AGAIN = {"StepLR": 3, "MultiStepLR": 3, "LambdaLR": 2}
_HAS_BEGUN = "has_begun"
_REASON = "As before PyTorch 1.1, the first step() begins epoch 0."
_MESSAGE = "The scheduler steps before the training, so since PyTorch 1.1 the schedule runs one step early."


@rule("GF261", "early-scheduler-step", triggers=(".step()",), turn=Turn.LATE)
def early_scheduler_step(module: Module) -> Iterator[Diagnostic]:
    """`scheduler.step()` opens the epoch, which now skips the first value of the schedule.

    Before PyTorch 1.1 the first `step()` began epoch 0. Today the constructor does, so every change of the learning
    rate comes one epoch early, with only a warning. The call moves to the end of its loop or function.

    Before, with `--from-torch 0.4`:

    ```python
    from torch.optim.lr_scheduler import StepLR

    def fit(optimizer, loss_of, epochs):
        scheduler = StepLR(optimizer, 30)
        for epoch in range(epochs):
            scheduler.step()
            loss_of(epoch).backward()
            optimizer.step()
    ```

    After:

    ```python
    from torch.optim.lr_scheduler import StepLR

    def fit(optimizer, loss_of, epochs):
        scheduler = StepLR(optimizer, 30)
        for epoch in range(epochs):
            loss_of(epoch).backward()
            optimizer.step()
            scheduler.step()
    ```

    A move would change the schedule if the step has a condition that varies, if a `continue` could skip it, or if the
    scheduler's state is read. Then `StepLR`, `MultiStepLR`, `LambdaLR` and a class that computes its rate from the
    epoch get `last_epoch = -1` after they are made. For the others, a flag on the scheduler skips the first step.

    The fix is safe if the code is known to be older than 1.1, and unsafe if it only looks old.
    `step(epoch)` and code that shows no age are left alone.
    """
    if not may_be_older_than(module, _STEPS_LAST):
        return
    age = age_before(module, _STEPS_LAST)
    is_known = age is not None and age.is_stated
    steps = list(steps_of(module)) if module.project.ever_mentions("lr_scheduler") else []
    for call, made in steps:
        if any(_starts_again(call) for origin in made for call in _constructions(origin)) or is_fallback(module, call):
            continue
        if any(_HAS_BEGUN in test for test, _ in facts_at(module, call)):
            continue
        if not (holder := training_after(Site(module, call))):
            continue
        is_alone = sum(bool(made.keys() & others.keys()) for _, others in steps) == 1
        move = _moved(module, call, holder) if holder.module is module else []
        exact = (move if is_alone and not _is_saved(module, made) else []) or _started_again(made)
        exact = exact or (_skipped_once(module, call, made) if is_alone else [])
        if exact and is_known:
            yield Diagnostic(call, _MESSAGE, Fix.safe(exact))
        elif exact or move:
            message = _MESSAGE if is_known else f"{_MESSAGE} `--from-torch 1.0` makes the fix safe."
            yield Diagnostic(call, message, Fix.unsafe(exact or move))
        else:
            yield Diagnostic(call, f"{_MESSAGE} Call it after the optimizer's step.", MANUAL)


def _is_saved(module: Module, made: dict[Site, str]) -> bool:
    """A saved state would lack the moved step when training is resumed, and `last_epoch` would count on too soon."""
    readers = module.attributes("state_dict", "last_epoch")
    return any(made.keys() & schedulers_in(module, node.value).keys() for node in readers)


def _moved(module: Module, step: ast.Call, holder: Site) -> list[Edit]:
    """Moves the step, with any statement that holds nothing else, to the end of the body that trains."""
    owner, statement = holder.node, module.statement_of(step)
    if not isinstance(owner, ast.For | ast.While | ast.FunctionDef) or module.parent(step) is not statement:
        return []
    while statement not in owner.body:
        if not _only_steps(outer := module.parent(statement), owner):
            return []
        statement = module.statement_of(outer)
    later = owner.body[owner.body.index(statement) + 1 :]
    ends_in_return = bool(later) and isinstance(later[-1], ast.Return)
    if ends_in_return and any(_may_see_the_rate(module, node) for node in walk(later[-1])):
        return []
    passed = later[: -1 if ends_in_return else None]
    if not passed or not isinstance(module.statement_of(step), ast.Expr) or _may_leave(module, passed, owner):
        return []
    if not all(starts_line(module, part) and ends_line(module, part) for part in (statement, passed[-1])):
        return []
    moved = moved_statement(module, statement, passed[-1])
    above = Span(start_with_comments(module, statement), line_start(module, module.span(statement).start))
    comments = [Edit(module.path, *above)] if above.start < above.end else []
    return [*comments, *remove_statements(module, statement), *insert_after(module, passed[-1], moved)]


def _may_see_the_rate(module: Module, node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return not qualified_name(module, node.func) and last_name(node.func) not in OPERATIONS
    return last_name(node) in ("param_groups", "last_epoch")


def _only_steps(statement: ast.AST, owner: ast.AST) -> bool:
    """Whether it is a loop over schedulers, or a test that comes out the same in every epoch."""
    if not isinstance(statement, ast.If | ast.For) or statement.orelse:
        return False
    calls = [getattr(inner, "value", None) for inner in statement.body if not isinstance(inner, ast.If | ast.For)]
    if not all(isinstance(call, ast.Call) and getattr(call.func, "attr", "") == "step" for call in calls):
        return False
    if isinstance(statement, ast.For):
        return True
    changing = {getattr(node, "arg", None) or ast.unparse(node) for node in walk(owner) if is_target(node)}
    match statement.test:
        case ast.Compare(_, [ast.Is() | ast.IsNot()], [ast.Constant(None)]):
            return True
    parts = list(walk(statement.test))
    return not any(isinstance(part, ast.Call) or ast.unparse(part) in changing for part in parts)


def _may_leave(module: Module, statements: list[ast.stmt], owner: ast.AST) -> bool:
    """Whether the body may end early, and then run again."""
    is_function = isinstance(owner, ast.FunctionDef)
    is_nested = any(isinstance(above, ast.For | ast.While) for above in module.ancestors(owner))
    for node in (node for statement in statements for node in walk(statement)):
        if isinstance(node, ast.Continue) or (isinstance(node, ast.Break) and is_nested):
            if next(above for above in module.ancestors(node) if isinstance(above, ast.For | ast.While)) is owner:
                return True
        elif isinstance(node, ast.Return) and is_function and module.function_of(node) is owner:
            return True
    return False


def _constructions(origin: Site) -> list[Site]:
    return constructions(origin) if is_class(origin) else [origin]


def _started_again(made: dict[Site, str]) -> list[Edit]:
    edits = []
    for origin, name in made.items():
        if not (_goes_by_the_epoch(origin) if is_class(origin) else name in _CAN_START_AGAIN):
            return []
        for module, call in _constructions(origin):
            assert isinstance(call, ast.Call)
            targets, statement = assignment_targets(module, call), module.statement_of(call)
            start = argument(call, None if is_class(origin) else _CAN_START_AGAIN[name], "last_epoch")
            is_resumed = start and integer(start) != -1
            if is_resumed or len(targets) != 1 or not starts_line(module, statement):
                return []
            edits += insert_after(module, statement, comment(_REASON), f"{module.source(targets[0])}.last_epoch = -1")
    return edits


def _skipped_once(module: Module, step: ast.Call, made: dict[Site, str]) -> list[Edit]:
    """The constructor has taken the first step. The flag is saved with the scheduler's state, so resuming is exact."""
    statement, scheduler = module.parent(step), getattr(step.func, "value", step)
    if not isinstance(statement, ast.Expr) or not can_wrap(module, [statement]):
        return []
    if any(isinstance(part, ast.Call) for part in walk(scheduler)):
        return []
    if any(is_class(origin) and find_member(origin, "step") for origin in made):
        return []
    name = module.source(scheduler)
    test = expression(module, "getattr({}, {}, False)", name, string(module, _HAS_BEGUN))
    return [
        *insert_before(module, statement, comment(_REASON)),
        *wrap_in_block(module, [statement], "if", test),
        *insert_after(module, statement, f"{name}.{_HAS_BEGUN} = True"),
    ]


def _goes_by_the_epoch(cls: Site) -> bool:
    """Whether a class of the project computes its rate afresh each time, and leaves the counting to PyTorch."""
    method = find_member(cls, "get_lr")
    if not method or find_member(cls, "step"):
        return False
    return not any(
        last_name(node) in ("param_groups", "super") or (isinstance(node, ast.Attribute) and is_target(node))
        for node in walk(method.node)
    )


def _starts_again(made: Site) -> bool:
    """Whether the scheduler's count is set by hand right after it is made."""
    module, node = made
    statement = module.statement_of(node)
    block = module.block_of(statement)
    following = block[block.index(statement) + 1 :][:1]
    return any(getattr(part, "attr", "") == "last_epoch" and is_target(part) for row in following for part in walk(row))
