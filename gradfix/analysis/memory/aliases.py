"""Follows a tensor forward through one function, to every expression that may share its memory."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from gradfix.analysis.graph import (
    ADDING_METHODS,
    Invocation,
    Key,
    Slots,
    Trail,
    behind,
    follow,
    key_of,
    origins,
    parameters_for,
    possible_callees,
    settled_flags,
    shuffled,
    through_container,
    unpacked,
)
from gradfix.analysis.limits import DEEPEST_NESTING
from gradfix.analysis.memory.views import Link, sharing
from gradfix.analysis.syntax import (
    Binding,
    Fact,
    Module,
    Project,
    Site,
    always_precedes,
    always_reaches,
    binding_of,
    body_of,
    called_name,
    contradict,
    ends_tangled,
    facts_at,
    facts_of,
    is_target,
    may_follow,
    mentions_like,
    per_round,
    reaching,
    same_code,
    tensor_facts,
    uses_after,
    uses_of,
)

_Display = ast.List | ast.ListComp | ast.Dict | ast.DictComp | ast.Set
_CONTAINER_TYPES = frozenset({"list", "dict", "set", "defaultdict", "OrderedDict", "deque"})


class Alias(NamedTuple):
    """An expression, target or parameter that may share the tensor's memory, or hold it in `slots`.

    `likely` is unset after a step that usually copies. `facts` are the outcomes of tests that the caller settles.
    Inside a comprehension, `turn` is the value's position or key in the container that it runs through.
    """

    module: Module
    node: ast.AST
    link: Link = Link.SAME
    slots: Slots = ()
    likely: bool = True
    facts: frozenset[Fact] = frozenset()
    turn: Key = None

    @property
    def project(self) -> Project:
        return self.module.project

    @property
    def site(self) -> Site:
        return Site(self.module, self.node)

    def at(self, node: ast.AST, slots: Slots | None = None, link: Link = Link.SAME) -> Alias:
        """The same tensor, one step further on."""
        return self._replace(node=node, slots=self.slots if slots is None else slots, link=max(self.link, link))


def aliases(start: Alias) -> Mapping[Alias, Alias | None]:
    """Every alias of a value in its function, each with the alias it comes from. Helpers are seen through."""
    found = _walk(start)
    return found.steps if found else {}


@per_round()
def _walk(start: Alias) -> Trail[Alias]:
    visited: dict[Alias, set[ast.Name]] = defaultdict(set)

    def step(alias: Alias) -> list[Alias]:
        uses = uses_after(*alias.site) if is_target(alias.node) else []
        if not ends_tangled(alias.module, uses):
            return [later for later in next_aliases(alias) if len(later.slots) <= DEEPEST_NESTING]
        # The bindings of a tangled variable have nearly the same uses.
        known = visited[alias.at(uses[-1])]
        new = [use for use in uses if use not in known]
        known.update(new)
        return [alias.at(use) for use in new]

    return follow([start], step, is_local=True)


def trail(start: Alias, end: Alias) -> list[Alias]:
    """The steps from a value to one of its aliases."""
    return _walk(start).route_to(end)


def aliases_with_helpers(start: Alias) -> list[Alias]:
    """The aliases of a value in its function, and in the functions that it is passed to."""
    starts = follow([start], lambda root: [parameter for alias in aliases(root) for _, parameter in receivers(alias)])
    return [alias for root in starts.steps for alias in aliases(root)]


def is_returned(alias: Alias) -> bool:
    parent = alias.module.parent(alias.node)
    return isinstance(parent, ast.Return) or (isinstance(parent, ast.Lambda) and parent.body is alias.node)


def next_aliases(alias: Alias) -> list[Alias]:
    module, node = alias.site
    if is_target(node):
        return [alias.at(part) for part in _readers(alias)]
    if packed := through_container(module, node, alias.slots):
        outer, slots = packed
        if isinstance(outer, ast.ListComp | ast.GeneratorExp | ast.DictComp):
            return [alias._replace(node=outer, slots=(alias.turn, *slots[1:]), turn=None)]
        match module.parent(module.parent(outer)):
            case ast.DictComp(key, _, [ast.comprehension(ast.Tuple([first, _]))]) if called_name(outer) == "items":
                alias = alias._replace(turn=alias.slots[0] if same_code(key, first) else None)
        return [alias.at(outer, slots)]
    parent = module.parent(node)
    match parent:
        case ast.IfExp() | ast.BoolOp():
            return [] if node is getattr(parent, "test", None) else [alias.at(parent)]
        case ast.Assign(targets):
            return [other for target in targets for other in _assigned(alias, target)]
        case ast.AnnAssign(target) | ast.NamedExpr(target):
            return [*_assigned(alias, target), *([alias.at(parent)] if isinstance(parent, ast.NamedExpr) else [])]
        case ast.AugAssign(target) if alias.slots:
            return [alias.at(target, shuffled(alias.slots))]
        case ast.For(target, iterated) | ast.comprehension(target, iterated) if iterated is node:
            whole = module.parent(parent)
            is_only_loop = hasattr(whole, "elt") and getattr(whole, "generators", ()) == [parent]
            if alias.slots and is_only_loop and not getattr(parent, "ifs", ()):
                alias = alias._replace(turn=alias.slots[0] if isinstance(alias.slots[0], int | range) else None)
            return _assigned(alias.at(node, alias.slots[1:], Link.SAME if alias.slots else Link.VIEW), target)
    return _viewed(alias) or _passed(alias)


def _assigned(alias: Alias, target: ast.expr) -> list[Alias]:
    found = []
    for part, slots in unpacked(target, alias.slots):
        if not isinstance(part, ast.Subscript):
            found.append(alias.at(part, slots, Link.SAME if alias.slots or part is target else Link.VIEW))
        elif is_container(alias.module, part.value) or isinstance(key_of(part.slice), str):
            found += [alias.at(item, (key_of(part.slice), *slots)) for item in later_mentions(alias.module, part.value)]
    return found


def is_container(module: Module, node: ast.expr) -> bool:
    """Whether the value is seen to be made as a list, a dictionary or a set."""
    made = [value.left if isinstance(value, ast.BinOp) else value for _, value in origins(Site(module, node))]
    return any(isinstance(part, _Display) or called_name(part) in _CONTAINER_TYPES for part in made)


def _viewed(alias: Alias) -> list[Alias]:
    module, node = alias.site
    parent = module.parent(node)
    outer = module.call_taking(node) or module.call_of(parent) or parent
    step = None if alias.slots or is_target(outer) else sharing(module, outer)
    if not step or step.operand is not node:
        return []
    name = called_name(outer)
    if alias.link is Link.ARRAY and name == "flatten":
        return []
    link = Link.DETACHED if name in ("from_numpy", "as_tensor") and alias.link is Link.ARRAY else alias.link
    moved = alias._replace(link=link, likely=alias.likely and step.likely)
    return [moved.at(outer, (None,) if step.pieces else (), step.link)]


def _passed(alias: Alias) -> list[Alias]:
    module, call = alias.module, alias.module.call_taking(alias.node)
    if not call:
        return []
    if isinstance(call.func, ast.Attribute) and call.func.attr in ADDING_METHODS:
        is_added = call.func.attr != "add" or is_container(module, call.func.value)
        is_shifted = any(module.attributes("pop", "popleft", "remove", "reverse", "sort")) or module.nodes(ast.Delete)
        made = origins(Site(module, call.func.value)) if call.func.attr in ("append", "extend") else ()
        inner = alias.slots[call.func.attr == "extend" :]
        slots = (behind(made[0].node) if len(made) == 1 and not is_shifted else None, *inner)
        return [alias.at(part, slots) for part in later_mentions(module, call.func.value)] if is_added else []
    return [
        other._replace(module=module, node=call, facts=alias.facts, turn=alias.turn)
        for invocation, parameter in receivers(alias)
        for other in aliases(parameter)
        if is_returned(other) and body_of(*other.site) is invocation.function.node
    ]


def _readers(alias: Alias) -> list[ast.expr]:
    module, node = alias.site
    if isinstance(node, ast.Attribute):
        return later_mentions(module, node)
    binding = binding_of(module, node)
    if not binding:
        return []
    known = alias.facts | (frozenset() if alias.slots else tensor_facts(binding.name))
    return [
        use
        for use in uses_of(module, binding)
        if not contradict(facts_at(module, use), known)
        and not _is_replaced(module, binding, use, known)
        and not (alias.slots and _is_entry_replaced(module, use))
    ]


def _is_entry_replaced(module: Module, container: ast.Name) -> bool:
    """Whether this is `items[key]`, after an `items[key] = ...`."""
    if not isinstance(entry := module.parent(container), ast.Subscript):
        return False
    return any(
        is_target(store) and always_precedes(module, statement, entry) and same_code(store, entry)
        for store in map(module.parent, module.names(container.id))
        if isinstance(store, ast.Subscript) and isinstance(statement := module.parent(store), ast.Assign)
    )


def _is_replaced(module: Module, binding: Binding, use: ast.Name, known: frozenset[Fact]) -> bool:
    """Whether the variable is assigned again before the use, under a test that must have held."""
    for other in reaching(module, use):
        statement = module.statement_of(other.node)
        if not isinstance(statement, ast.Assign) or module.span(other.node) <= module.span(binding.node):
            continue
        choice = module.parent(statement)
        if isinstance(choice, ast.For) and always_reaches(choice, statement) and always_precedes(module, choice, use):
            return True
        if isinstance(choice, ast.If) and not module.contains(choice, use):
            needed = set(facts_of(choice.test, statement in choice.body))
            if needed <= known | facts_at(module, use) and always_precedes(module, choice, use):
                return True
        elif always_precedes(module, statement, use):
            return True
    return False


def receivers(alias: Alias) -> list[tuple[Invocation, Alias]]:
    """If the alias is an argument, the parameter that it becomes in each function that the call may run."""
    call = alias.module.call_taking(alias.node)
    return [
        (callee, Alias(callee.function.module, parameter, alias.link, slots, alias.likely, settled_flags(callee)))
        for callee in (possible_callees(alias.module, call) if call else ())
        for parameter, slots in parameters_for(callee, alias.node, alias.slots)
    ]


def later_mentions(module: Module, place: ast.expr) -> list[ast.expr]:
    """Where the same variable or attribute may be read after this place, in the same function."""
    reads = [mention for mention in mentions_like(module, place) if not is_target(mention) or module.update_of(mention)]
    return [read for read in reads if read is not place and may_follow(module, place, read)]
