"""GF134. `.grad` where it is None today."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_caught, is_old, silent_fix
from gradfix.analysis.gradients import computed_from, makes_leaf
from gradfix.analysis.graph import callees, origins
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Comprehension,
    FunctionNode,
    Loop,
    Module,
    Site,
    assigned_value,
    body_of,
    facts_at,
    falls_through,
    is_target,
    last_name,
    same_code,
    walk,
)
from gradfix.analysis.torch_ops import has_inplace_name
from gradfix.analysis.volatile import call_may_train
from gradfix.codemods.autograd._owners import overlap, updated_by
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.code import expression
from gradfix.rewrite.lists import add_arguments, named
from gradfix.rewrite.statements import can_wrap, wrap_in_block

_SETS_TO_NONE = (2, 0)


@rule("GF134", "missing-gradient", triggers=("zero_",), turn=Turn.LATE)
def missing_gradient(module: Module) -> Iterator[Diagnostic]:
    """`.grad` is used after `zero_grad()`, or before any backward pass.

    Since PyTorch 2.0 `zero_grad()` sets each gradient to `None`, and not to zeros. Code that goes on to fill the
    gradients by hand raises, or skips them all if it tests for `None`. A `step()` that follows at once no longer moves
    anything by momentum.

    Before:

    ```python
    import torch

    model = make_model()
    optimizer = torch.optim.SGD(model.parameters(), 0.1)
    optimizer.zero_grad()
    for parameter, total in zip(model.parameters(), totals):
        parameter.grad.add_(total)
    ```

    After:

    ```python
    import torch

    model = make_model()
    optimizer = torch.optim.SGD(model.parameters(), 0.1)
    optimizer.zero_grad(set_to_none=False)
    for parameter, total in zip(model.parameters(), totals):
        parameter.grad.add_(total)
    ```

    A3C gives a shared model the gradient tensors of a local one, so that one `zero_grad()` clears both. Today it cuts
    the link instead, and the updates silently use stale or piled-up gradients.

    The forms that run today are repaired in clearly old code only. The first PyTorch also gave a new `Variable` a
    gradient of zeros, so a `w.grad.data.zero_()` ahead of the first backward pass gets a test for `None`.
    """
    for call in module.calls("zero_grad"):
        is_plain = not call.args and not call.keywords and isinstance(module.parent(call), ast.Expr)
        routes = _routes_after(module, module.statement_of(call)) if is_plain else []
        uses = [(route, use) for route in routes if (use := _use_of_zeros(module, call, route))]
        use = next((use for route, use in uses if not _trains_before(module, route, use)), None)
        if use and not callees(module, call):
            message = f"`zero_grad()` leaves `None`, and {use.where} needs the zeros that it used to leave."
            runs_today = not isinstance(use.node, ast.Attribute) or _is_tested(use.module, use.node)
            make = Fix.unsafe if runs_today and not is_old(module, clearly=True) else Fix.safe
            yield Diagnostic(call, message, make(keeping_zeros(module, call)))
        elif is_plain and (link := _lasting_link(module, call)):
            message = f"`zero_grad()` now drops the gradients that {link.where} shares between two models."
            yield Diagnostic(call, message, silent_fix(module, _SETS_TO_NONE, keeping_zeros(module, call)))
    for gradient in module.attributes("grad"):
        if _is_before_any_pass(module, gradient) and not _is_tested(module, gradient):
            statement = module.statement_of(gradient)
            only_clears = (
                isinstance(statement, ast.Expr) and last_name(getattr(statement.value, "func", gradient)) == "zero_"
            )
            test = expression(module, "{} is not None", ast.unparse(gradient))
            edits = (
                wrap_in_block(module, [statement], "if", test) if only_clears and can_wrap(module, [statement]) else []
            )
            message = f"`{module.brief(gradient)}` is `None` until the first backward pass, so this raises."
            yield Diagnostic(gradient, message, Fix.safe(edits) if edits else MANUAL)


def keeping_zeros(module: Module, zero_grad: ast.Call) -> list[Edit]:
    return add_arguments(module, zero_grad, named(module, "set_to_none", "False"))


def _lasting_link(module: Module, zero_grad: ast.Call) -> Site | None:
    """A `shared.grad = local.grad` after the call that only works if clearing keeps the tensors."""
    if not isinstance(zero_grad.func, ast.Attribute):
        return None
    block, index = module.place_of(module.statement_of(zero_grad))
    statements = [Site(module, node) for later in block[index + 1 :] for node in walk(later)]
    calls = [node.value for _, node in statements if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)]
    steps = [call.func.value for call in calls if isinstance(call.func, ast.Attribute) and call.func.attr == "step"]
    helpers = [helper.function for call in calls if steps and call.args for helper in callees(module, call)]
    statements += [Site(home, node) for home, function in helpers for node in walk(function)]
    clears = [call for call in module.calls("zero_grad") if body_of(module, call) is body_of(module, zero_grad)]
    clears_shared = any(same_code(step, zero_grad.func.value) for step in steps)
    # Where both models are cleared, the link is made anew every time, and nothing has changed.
    for home, node in statements if steps and clears == [zero_grad] and not callees(module, zero_grad) else ():
        match node:
            case ast.Assign([ast.Attribute(_, "grad" | "_grad") as target], ast.Attribute(_, "grad" | "_grad")):
                is_once = (f"{ast.unparse(target.value)}.grad is None", True) in facts_at(home, node)
                if is_once or clears_shared:
                    return Site(home, node)
    return None


def _use_of_zeros(module: Module, call: ast.Call, route: list[ast.stmt]) -> Site | None:
    """The first use of a gradient that the call cleared, if it comes before any backward pass or new gradient."""
    if not isinstance(call.func, ast.Attribute):
        return None
    cleared = call.func.value
    for home, node in _running_in(module, route):
        if isinstance(node, ast.Call) and last_name(node.func) == "step" and not node.args:
            is_own = isinstance(node.func, ast.Attribute) and home is module and same_code(node.func.value, cleared)
            if is_own:
                return Site(home, node) if is_old(module) and _is_next(module, call, node) else None
        elif isinstance(node, ast.Attribute) and node.attr in ("grad", "_grad"):
            if is_target(node) and assigned_value(home, node):
                return None
            if _needs_zeros(home, node) and (is_old(module) or _is_cleared_by(Site(module, cleared), home, node)):
                return Site(home, node)
    return None


def _routes_after(module: Module, statement: ast.stmt) -> list[list[ast.stmt]]:
    """The rest of the block, then what follows a loop or a `with` that it ends, or the next turn of that loop."""
    block, index = module.place_of(statement)
    outer, rest = module.parent(statement), block[index + 1 :]
    if not isinstance(outer, Loop | ast.With) or not falls_through(rest):
        return [rest]
    again = [block[:index]] if isinstance(outer, Loop) else []
    return [[*rest, *later] for later in (*_routes_after(module, outer), *again)]


def _running_in(module: Module, route: list[ast.stmt]) -> Iterator[Site]:
    """The nodes of the statements and of the helpers that they call, up to a backward pass."""
    for later in route:
        nodes = [] if isinstance(later, FunctionNode) else list(walk(later))
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        if any(last_name(call.func) == "backward" for call in calls):
            return
        yield from (Site(module, node) for node in nodes)
        helpers = [helper.function for call in calls for helper in callees(module, call)]
        helpers = [helper for helper in helpers if getattr(helper.node, "name", "") not in ("forward", "step")]
        yield from (Site(home, node) for home, function in helpers for node in walk(function))


def _trains_before(module: Module, route: list[ast.stmt], use: Site) -> bool:
    """Whether a helper may run a backward pass on the way to the use."""
    for later in route:
        calls = [node for node in walk(later) if isinstance(node, ast.Call)]
        if any(call_may_train(module, call) for call in calls):
            return True
        holders = [later, *(helper.function.node for call in calls for helper in callees(module, call))]
        if any(use.module.contains(holder, use.node) for holder in holders):
            break
    return False


def _is_next(module: Module, zero_grad: ast.Call, step: ast.Call) -> bool:
    """With anything between them, a call that cannot be read may make the gradients."""
    block, index = module.place_of(module.statement_of(zero_grad))
    return module.statement_of(step) in block[index + 1 : index + 2]


def _needs_zeros(module: Module, gradient: ast.Attribute) -> bool:
    """Whether `None` raises here, or in old code keeps a gradient from being filled."""
    parent = module.parent(gradient)
    if not isinstance(parent, ast.Attribute | ast.Subscript | ast.AugAssign | ast.BinOp | ast.UnaryOp):
        return False
    if isinstance(getattr(parent, "op", None), ast.Not):
        return False
    if qualified_name(module, gradient) or is_caught(module, gradient, {"AttributeError", "TypeError"}):
        return False
    statement = module.statement_of(gradient)
    names = [last_name(node) for node in walk(statement)]
    fills = not isinstance(statement, ast.Expr | ast.If) or not {"copy_", "add_", "sub_"}.isdisjoint(names)
    return not _is_tested(module, gradient) or (is_old(module) and fills)


def _is_tested(module: Module, gradient: ast.Attribute) -> bool:
    tests = [test for test, _ in facts_at(module, gradient)]
    tests += [
        ast.unparse(above) for above in module.ancestors(gradient) if isinstance(above, ast.BoolOp | Comprehension)
    ]
    return any("grad is " in test for test in tests)


def _is_cleared_by(cleared: Site, module: Module, gradient: ast.Attribute) -> bool:
    steps = computed_from(Site(module, gradient.value))
    listed = [
        Site(home, node.value) for home, node in steps if isinstance(node, ast.Attribute) and "parameters" in node.attr
    ]
    owners = [Site(module, gradient.value), *listed]
    return any(overlap(model, owner) for model in (cleared, *updated_by(cleared)) for owner in owners)


def _is_before_any_pass(module: Module, gradient: ast.Attribute) -> bool:
    """Whether the tensor was made a leaf in this function, and nothing that could give it a gradient stands between."""
    if not isinstance(gradient.value, ast.Name) or not module.attribute_of(gradient):
        return False
    body, made = body_of(module, gradient), origins(Site(module, gradient.value))
    if (
        len(made) != 1
        or body_of(*made[0]) is not body
        or not isinstance(made[0].node, ast.Call)
        or not makes_leaf(*made[0])
    ):
        return False
    between = range(module.span(made[0].node).end, module.span(gradient).start)
    choices = [above for above in module.ancestors(gradient) if isinstance(above, ast.If | ast.IfExp | ast.Try)]
    is_conditional = any(module.span(choice).start in between for choice in choices)
    nodes = [
        node for node in (*module.nodes(ast.Call), *module.attributes("grad")) if module.span(node).start in between
    ]
    if is_conditional or any(_may_give_gradient(module, node) for node in nodes):
        return False
    return not any(call_may_train(module, node) for node in nodes if isinstance(node, ast.Call))


def _may_give_gradient(module: Module, node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return is_target(node)
    name = last_name(node.func)
    is_for_effect = isinstance(module.parent(node), ast.Expr) and not has_inplace_name(name) and name != "print"
    return is_for_effect or name in ("step", "gradcheck")
