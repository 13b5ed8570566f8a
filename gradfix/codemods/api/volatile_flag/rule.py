"""GF222: `volatile=` and assignments to `.volatile`."""

import ast
from collections.abc import Iterator

from gradfix.analysis.graph import invocations
from gradfix.analysis.syntax import Module, Site, default_of, keyword, reaching, uses_after, walk
from gradfix.analysis.volatile import calls_of, flag_wrappers, truth, wrappers
from gradfix.codemods.api.volatile_flag.blocks import Block
from gradfix.codemods.api.volatile_flag.groups import Group, flags_in, is_clearing, volatile_groups
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.code import expression
from gradfix.rewrite.imports import spell
from gradfix.rewrite.lists import remove_arguments
from gradfix.rewrite.pruning import prune_statements
from gradfix.rewrite.statements import assignment, can_wrap, decorate, replace_statement, wrap_in_block

_IGNORED = "`volatile` is ignored now, so the graph that it left out is built"
_ADVICE = "put `with torch.no_grad():` around the code that should record none"


@rule("GF222", "volatile-flag", triggers=("volatile", "Variable"), turn=Turn.AFTER_FIXES)
def volatile_flag(module: Module) -> Iterator[Diagnostic]:
    """`volatile` is ignored, so evaluation builds a graph and a volatile target gets gradients.

    Up to PyTorch 0.3, whatever was computed from a volatile tensor had no graph. The tensor is followed through
    variables, containers, attributes and helpers, across files. The statements that compute with it get
    `torch.no_grad()`, and a function that does nothing else gets it as a decorator. A computed flag keeps its
    condition, and never switches gradients on.

    Before:

    ```python
    import torch
    from torch.autograd import Variable

    def predict(model, images):
        return model(Variable(images, volatile=True))

    def update(net, value, reward, following):
        future = net(Variable(following, volatile=True))
        future.volatile = False
        (value - reward - future).pow(2).mean().backward()

    def run(model, images, training):
        return model(Variable(images, volatile=not training))
    ```

    After:

    ```python
    import torch
    from torch.autograd import Variable

    @torch.no_grad()
    def predict(model, images):
        return model(Variable(images))

    def update(net, value, reward, following):
        with torch.no_grad():
            future = net(Variable(following))
        (value - reward - future).pow(2).mean().backward()

    def run(model, images, training):
        with torch.set_grad_enabled(torch.is_grad_enabled() and bool(training)):
            return model(Variable(images))
    ```

    A flag on labels that a trained loss reads, or on a constant of a trained model, had no effect and just goes. A
    helper keeps its `volatile` parameter, for callers out of sight. The flag stays, and is reported, if the tensor
    gets out of sight, is only sometimes volatile, or is an input of something that is trained.
    """
    for call in _hidden_flags(module):
        yield Diagnostic(call, f"{_IGNORED}, and `**` may pass it here; {_ADVICE}.")
    for node in flags_in(module):
        group = volatile_groups(module.project).get(node)
        if not group:
            assert isinstance(node, ast.Assign)
            yield _stray_clearing(module, node)
        elif group.doubt:
            reason = group.doubt.reason.format(group.doubt.site.where)
            yield Diagnostic(node, f"{_IGNORED}, but {reason}; {_ADVICE}.")
        elif not all(_can_write(block) for block in group.blocks):
            yield Diagnostic(node, f"{_IGNORED}; {_ADVICE}.")
        elif edits := _repair(group):
            yield Diagnostic(node, _message(module, node), Fix.safe(edits))


def _message(module: Module, node: ast.Call | ast.Assign) -> str:
    if is_clearing(node):
        return "Clearing `volatile` does nothing now, so gradients flow back through this value."
    if isinstance(node, ast.Call) and truth(flag_wrappers(module)[node].volatile) is False:
        return "`volatile` has been removed, and was off here."
    return f"{_IGNORED}."


def _stray_clearing(module: Module, statement: ast.Assign) -> Diagnostic:
    target = statement.targets[0]
    assert isinstance(target, ast.Attribute)
    message = f"Clearing `volatile` does nothing now; if `{module.brief(target.value)}` was volatile, detach it."
    if not isinstance(target.value, ast.Name):
        return Diagnostic(statement, message, MANUAL)
    detached = assignment(module, target.value, "{}.detach()", target.value)
    return Diagnostic(statement, message, Fix.unsafe(replace_statement(module, statement, detached)))


def _can_write(block: Block) -> bool:
    return isinstance(block.statements[0], ast.FunctionDef) or can_wrap(block.module, block.statements)


def _repair(group: Group) -> list[Edit]:
    """Flags inside code that is being indented go in the next round, when they are seen to have no work left."""
    blocks = [edit for block in group.blocks for edit in _without_grad(block)]
    removals = _removals([*group.flags, *group.clearings])
    # A new block may test the parameter that the callers set.
    testing = {block.module.function_of(block.statements[0]) for block in group.blocks if block.when}
    for module, node in dict.fromkeys(group.flags):
        if isinstance(node, ast.Call) and module.function_of(node) not in testing:
            removals += _callers_arguments(module, flag_wrappers(module)[node].volatile)
    overlaps = any(
        block.path == removal.path and block.start < removal.end and removal.start < block.end
        for block in blocks
        for removal in removals
    )
    return blocks if overlaps else [*blocks, *removals]


def _without_grad(block: Block) -> list[Edit]:
    module, first = block.module, block.statements[0]
    if block.when:
        names = [spell(module, f"torch.{name}", first) for name in ("set_grad_enabled", "is_grad_enabled")]
        mode = expression(module, "{}({}() and {})", *names, (~block.when).text)
    else:
        mode = expression(module, "{}()", spell(module, "torch.no_grad", first))
    if isinstance(first, ast.FunctionDef):
        return decorate(module, first, mode, innermost=True)
    return wrap_in_block(module, block.statements, "with", mode)


def _removals(flags: list[Site]) -> list[Edit]:
    """The statements of one block go together, since they may be all that it holds."""
    edits: list[Edit] = []
    by_block: dict[Site, list[ast.stmt]] = {}
    for module, node in dict.fromkeys(flags):
        if isinstance(node, ast.stmt):
            by_block.setdefault(Site(module, module.block_of(node)[0]), []).append(node)
        else:
            edits += _without_argument(module, node)
    return edits + [edit for first, found in by_block.items() for edit in prune_statements(first.module, found)]


def _without_argument(module: Module, node: ast.AST) -> list[Edit]:
    call, _, _, flag = flag_wrappers(module)[node]
    assert flag
    return remove_arguments(module, call, keyword(call, "volatile") or flag)


def _callers_arguments(module: Module, flag: ast.expr | None) -> list[Edit]:
    """Removes `volatile=...` from the calls of a helper that only hands it to `Variable`."""
    if not isinstance(flag, ast.Name) or flag.id != "volatile":
        return []
    function, bindings = module.function_of(flag), reaching(module, flag)
    if not function or len(bindings) != 1 or not isinstance(parameter := bindings[0].node, ast.arg):
        return []
    if not default_of(function, parameter) or uses_after(module, parameter) != [flag]:
        return []
    return [
        edit
        for (where, call, *_), is_certain in calls_of(Site(module, function)).items()
        if is_certain and where.project.is_writable(where.path) and (given := keyword(call, "volatile"))
        if not any(isinstance(node, ast.Call) for node in walk(given))
        for edit in remove_arguments(where, call, given)
    ]


def _hidden_flags(module: Module) -> list[ast.Call]:
    """Each `Variable(x, **options)` in a file that spells out such an option, or a helper that is given one."""
    calls = [call for call, *_ in wrappers(module).values() if any(not given.arg for given in call.keywords)]
    if not calls:
        return []
    is_spelled = any(constant.value == "volatile" for constant in module.nodes(ast.Constant))
    if is_spelled or any(keyword(call, "volatile") for call in module.calls("dict")):
        return calls
    return [call for call in calls if _is_given_flag(module, call)]


def _is_given_flag(module: Module, call: ast.Call) -> bool:
    helper = module.function_of(call)
    callers = invocations(Site(module, helper)) if helper and helper.args.kwarg else ()
    return any(keyword(outer, "volatile") and outer not in flag_wrappers(home) for home, outer, *_ in callers)
