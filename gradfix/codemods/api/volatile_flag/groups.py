"""What takes the place of each `volatile` flag in a project, or why that is not settled."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

from gradfix.analysis.gradients import GradMode, switched_mode
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Project, Site, is_name, last_name, per_round, walk
from gradfix.analysis.torch_ops import OPERATIONS
from gradfix.analysis.volatile import (
    Certainty,
    Doubt,
    Effects,
    ScopeFlow,
    Spread,
    Taint,
    assigned_flag,
    combined,
    flag_wrappers,
    running_scope,
    truth,
)
from gradfix.codemods.api.volatile_flag.blocks import Block, blocks_for


@dataclass
class Group:
    """Flags that meet in some computation, and so are replaced together or not at all.

    `clearings` are the `x.volatile = False` that they reach. `blocks` are those still to be written.
    """

    flags: list[Site]
    clearings: list[Site] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    doubt: Doubt | None = None


def is_clearing(node: ast.AST) -> bool:
    return isinstance(node, ast.Assign) and truth(node.value) is False


def flags_in(module: Module) -> list[ast.Call | ast.Assign]:
    """Each `Variable(..., volatile=flag)` and `x.volatile = flag`."""
    statements = [parent for parent in map(module.parent, module.stores("volatile")) if isinstance(parent, ast.Assign)]
    calls = [wrapper.call for wrapper in flag_wrappers(module).values() if wrapper.volatile]
    return [*calls, *(statement for statement in statements if assigned_flag(module, statement))]


@per_round(on_cycle={})
def volatile_groups(project: Project) -> dict[ast.AST, Group]:
    """The group of each flag, and of each clearing that a flag reaches."""
    modules = project.modules_mentioning("volatile")
    flags = [Site(module, node) for module in modules for node in flags_in(module) if not is_clearing(node)]
    return _Verdicts(flags).by_node


class _Verdicts:
    def __init__(self, flags: list[Site]) -> None:
        spread = Spread(flags)
        self.by_node = {flag.node: Group([flag]) for flag in flags}
        flows = spread.flows.values()
        every = [(Site(flow.module, node), effects) for flow in flows for node, effects in flow.by_statement.items()]
        self._idle = {flag for _, effects in every for target in effects.trained_targets for flag in target.flags}
        self._used = {flag for _, effects in every for need in effects.needs for flag in need.flags}
        doubts = [doubt for found in spread.doubts.values() for doubt in found]
        doubts += [doubt for found in spread.shelved.values() for doubt in found if not doubt.flags <= self._used]
        doubts += [doubt for _, effects in every for doubt in effects.doubts]
        doubts += _unvisited(flags, spread)
        blocks = [block for flow in flows for block in self._blocks(flow, doubts)]
        for block in blocks:
            self._merge(block.flags).blocks.append(block)
        for site, effects in every:
            if effects.cleared:
                self._merge(effects.cleared.flags).clearings.append(site)
                if idle := effects.cleared.flags & self._idle:
                    doubts.append(Doubt(idle, site, "it is both trained on and cleared, at {}"))
        for doubt in doubts:
            for flag in doubt.flags:
                group = self.by_node[flag.node]
                group.doubt = group.doubt or doubt
        self.by_node |= {clearing.node: group for group in self.by_node.values() for clearing in group.clearings}

    def _merge(self, flags: frozenset[Site]) -> Group:
        ordered = sorted(flags, key=lambda site: (str(site.module.path), site.module.span(site.node)))
        first = self.by_node[ordered[0].node]
        for flag in ordered[1:]:
            if (other := self.by_node[flag.node]) is not first:
                first.flags += other.flags
                first.blocks += other.blocks
                first.clearings += other.clearings
                self.by_node.update(dict.fromkeys((flag.node for flag in other.flags), first))
        return first

    def _blocks(self, flow: ScopeFlow, doubts: list[Doubt]) -> list[Block]:
        wanted: dict[ast.stmt, Taint] = {}
        for statement, effects in flow.by_statement.items():
            needs = [need for need in effects.needs if need.certainty > Certainty.FAINT and need.flags - self._idle]
            if not needs or _is_handled(Site(flow.module, statement), effects):
                continue
            taint = combined(needs)
            if reason := _obstacle(taint, effects):
                doubts.append(Doubt(taint.flags, Site(flow.module, statement), reason))
            elif not effects.builds:
                wanted[statement] = taint
        blocks = blocks_for(flow, wanted)
        covered = [statement for block in blocks for statement in block.statements]
        for statement, taint in wanted.items():
            if not any(flow.module.contains(outer, statement) for outer in covered):
                doubts.append(Doubt(taint.flags, Site(flow.module, statement), "no `with` block fits around {}"))
        return blocks


def _is_handled(statement: Site, effects: Effects) -> bool:
    """The graph of a mere test or message is dropped at once."""
    if isinstance(statement.node, ast.If | ast.While | ast.Assert | ast.With) or _only_prints(statement):
        return True
    return _is_switched(statement) and not effects.is_deferred


def _is_switched(statement: Site) -> bool:
    """A mode that only some paths set does not count, while a block with a flag is what GF222 itself writes."""
    module, node = statement
    mode = switched_mode(module, node)
    switches = module.calls("set_grad_enabled") if mode is GradMode.EITHER else []
    blocks = [module.statement_of(call) for call in switches if not isinstance(module.parent(call), ast.Expr)]
    return mode is GradMode.OFF or any(module.contains(block, node) for block in blocks)


def _only_prints(statement: Site) -> bool:
    module, node = statement
    if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and is_name(node.value.func, "print")):
        return False
    return all(
        last_name(call.func) in (*OPERATIONS, "format", "join")
        or (qualified_name(module, call.func) or "").startswith("builtins.")
        for call in walk(node)
        if isinstance(call, ast.Call)
    )


def _obstacle(taint: Taint, effects: Effects) -> str | None:
    if taint.certainty < Certainty.SURE:
        return "{} is reached both with and without it"
    if effects.is_deferred:
        return "the computation at {} runs later"
    return "{} also computes values that may need their graph" if effects.is_entangled else None


def _unvisited(flags: list[Site], spread: Spread) -> Iterator[Doubt]:
    for flag in flags:
        statement = flag.module.statement_of(flag.node)
        is_definition = isinstance(statement, ast.FunctionDef | ast.ClassDef)
        if is_definition or statement not in spread.flows[running_scope(*flag)].by_statement:
            yield Doubt(frozenset({flag}), flag, "it is stored at {} for other code")
