"""In what order two places of one function can run, and what is known to be true when a place runs."""

import ast
from collections.abc import Iterator
from typing import Any

from gradfix.analysis.syntax.memo import per_module
from gradfix.analysis.syntax.module import Module
from gradfix.analysis.syntax.tree import (
    Comprehension,
    FunctionNode,
    falls_through,
    is_name,
    is_none,
    is_target,
    last_name,
    same_code,
    walk,
)

_BODIES: Any = FunctionNode | ast.Lambda
Loop = ast.For | ast.AsyncFor | ast.While
# The text of a test, and its outcome.
Fact = tuple[str, bool]


def body_of(module: Module, node: ast.AST) -> ast.AST:
    """The function or lambda that `node` runs in, or else the file."""
    return module.enclosing(node, _BODIES) or module.tree


def mentions_like(module: Module, place: ast.expr) -> list[ast.Name | ast.Attribute]:
    """Each place in the same function that spells the same variable or attribute, this one too."""
    body, mentions = body_of(module, place), module.mentions(last_name(place) or "")
    return [mention for mention in mentions if body_of(module, mention) is body and same_code(mention, place)]


def may_follow(module: Module, first: ast.AST, second: ast.AST, made_at: ast.AST | None = None) -> bool:
    """Whether `second` may run after `first`. A loop around `made_at` makes a new value each turn, and is ignored."""
    if (body := body_of(module, second)) is not body_of(module, first):
        calls = _calls_of_closure(module, body) if body_of(module, body) is body_of(module, first) else None
        return not calls or any(may_follow(module, first, call, made_at) for call in calls)
    above_second = {second, *module.ancestors(second)}
    shared = [above for above in (first, *module.ancestors(first)) if above in above_second]
    loops = [above for above in shared if isinstance(above, Loop | Comprehension) and _repeats(module, above, second)]
    if any(made_at is None or not module.contains(loop, made_at) for loop in loops):
        return True
    if _ends(module, second) <= _ends(module, first) or _leaves_before(module, first, shared[0]):
        return False
    return not _in_other_branches(module, shared[0], first, second)


def _calls_of_closure(module: Module, function: ast.AST) -> list[ast.Call] | None:
    """The calls of an inner function, if the outer one does nothing else with it than wrap it under the same name."""
    outer = body_of(module, function)
    if not isinstance(function, ast.FunctionDef) or outer is module.tree:
        return None
    calls = []
    for use in (name for name in module.names(function.name) if module.contains(outer, name) and not is_target(name)):
        if (call := module.call_of(use)) and body_of(module, use) is outer:
            calls.append(call)
        elif not any(is_name(target, use.id) for target in getattr(module.statement_of(use), "targets", ())):
            return None
    return calls


def _repeats(module: Module, loop: ast.AST, node: ast.AST) -> bool:
    return not (isinstance(loop, ast.For) and module.contains(loop.iter, node))


def _ends(module: Module, node: ast.AST) -> int:
    """Where in the text the node has had its effect. A target is stored after its value is computed."""
    is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
    statement = module.statement_of(node) if is_stored or isinstance(node, ast.stmt) else None
    is_assigned = isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign)
    return module.span(statement).end + 1 if statement and is_assigned else module.span(node).end


def _leaves_before(module: Module, node: ast.AST, outer: ast.AST) -> bool:
    """Whether the function is left after `node`, before control is back in a block of `outer`."""
    for above in (node, *module.ancestors(node)):
        if above is outer or isinstance(above, Loop | ast.Try):
            return False
        if isinstance(above, ast.stmt) and module.parent(above) is not outer:
            block = module.block_of(above)
            if isinstance(block[-1], ast.Return | ast.Raise) and module.enclosing(above, ast.Try) is None:
                return True
    return False


def _in_other_branches(module: Module, choice: ast.AST, first: ast.AST, second: ast.AST) -> bool:
    if not isinstance(choice, ast.If | ast.IfExp):
        return False
    bodies: list[ast.AST] = [*choice.body] if isinstance(choice, ast.If) else [choice.body]
    in_body = [any(module.contains(body, node) for body in bodies) for node in (first, second)]
    return in_body == [True, False]


def always_precedes(module: Module, statement: ast.stmt, node: ast.AST) -> bool:
    """Whether `statement` has run whenever `node` runs."""
    while isinstance(outer := module.parent(statement), ast.With) and not module.contains(outer, node):
        statement = outer
    while node is not module.tree and module.parent(node) is not outer:
        node = module.parent(node)
    if not isinstance(node, ast.stmt):
        return False
    (block, first), (other_block, second) = module.place_of(statement), module.place_of(node)
    return block is other_block and first < second


def always_reaches(loop: ast.For, statement: ast.stmt) -> bool:
    """Whether a statement of the loop's body is sure to run, as under `for _ in range(3)`."""
    match loop.iter:
        case ast.Call(ast.Name("range"), [ast.Constant(int() as count)]):
            has_turns = count > 0
        case _:
            has_turns = isinstance(loop.iter, ast.Tuple | ast.List) and bool(loop.iter.elts)
    jumps = (part for part in walk(loop) if isinstance(part, ast.Break | ast.Continue)) if has_turns else ()
    return has_turns and statement in loop.body and not any(jumps)


@per_module
def facts_at(module: Module, node: ast.AST) -> frozenset[Fact]:
    """The outcomes of the tests that lead to `node`, early exits included."""
    found: list[Fact] = []
    child = node
    for parent in module.ancestors(node):
        if isinstance(child, ast.stmt):
            block, index = module.place_of(child)
            found += [fact for position, fact in _guards(module, block[0]) if position < index]
        if isinstance(parent, FunctionNode):
            break
        found += _facts_within(parent, child)
        child = parent
    return frozenset(found)


@per_module
def _guards(module: Module, first: ast.stmt) -> list[tuple[int, Fact]]:
    """What holds after each assertion and early exit of the block that `first` opens."""
    return [(index, fact) for index, statement in enumerate(module.block_of(first)) for fact in _facts_after(statement)]


def _facts_after(statement: ast.stmt) -> Iterator[Fact]:
    if isinstance(statement, ast.Assert):
        yield from facts_of(statement.test, True)
    elif isinstance(statement, ast.If) and not falls_through(statement.body):
        yield from facts_of(statement.test, False)


def _facts_within(parent: ast.AST, child: ast.AST) -> Iterator[Fact]:
    if isinstance(parent, ast.If) and child is not parent.test:
        yield from facts_of(parent.test, child in parent.body)
    elif isinstance(parent, ast.IfExp) and child is not parent.test:
        yield from facts_of(parent.test, child is parent.body)


def facts_of(test: ast.expr, outcome: bool) -> Iterator[Fact]:
    """What follows from the outcome of a test. `x is not None` is put as `x is None` with the other outcome."""
    for part, holds in settled_parts(test, outcome):
        match part:
            case ast.Compare(left, [ast.IsNot() | ast.NotEq()], [right]) if is_none(right):
                yield f"{ast.unparse(left)} is None", not holds
            case ast.Compare(left, [ast.NotIn()], others):
                yield ast.unparse(ast.Compare(left, [ast.In()], others)), not holds
            case ast.Call(ast.Name("isinstance"), [value, kinds]) if _are_containers(kinds):
                yield ast.unparse(part), holds
                yield from [(f"{ast.unparse(value)} is a container", True)] * holds
            case _:
                yield ast.unparse(part), holds


def _are_containers(kinds: ast.expr) -> bool:
    names = map(last_name, kinds.elts if isinstance(kinds, ast.Tuple) else [kinds])
    return {"tuple", "list", "dict", "Sequence", "Mapping"}.issuperset(names)


def settled_parts(test: ast.expr, holds: bool) -> Iterator[tuple[ast.expr, bool]]:
    """The smallest parts of a test whose outcome is known."""
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        yield from settled_parts(test.operand, not holds)
    elif isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) == holds:
        yield from (fact for value in test.values for fact in settled_parts(value, holds))
    else:
        yield test, holds


def tensor_facts(name: str) -> frozenset[Fact]:
    """How the usual tests come out for a variable that holds a tensor."""
    tests = [f"torch.is_tensor({name})", f"isinstance({name}, torch.Tensor)", f"isinstance({name}, Tensor)"]
    return frozenset([(f"{name} is None", False), (f"{name} is a container", False), *((test, True) for test in tests)])


def contradict(first: frozenset[Fact], second: frozenset[Fact]) -> bool:
    return any((test, not outcome) in second for test, outcome in first)
