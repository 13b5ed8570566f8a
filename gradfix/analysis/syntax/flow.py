"""Which bindings of a variable can be in force at each of its uses."""

import ast
from collections import defaultdict
from collections.abc import Sequence

from gradfix.analysis.limits import MOST_BINDINGS
from gradfix.analysis.syntax.memo import per_module
from gradfix.analysis.syntax.module import Module
from gradfix.analysis.syntax.scopes import Binding, binding_of, bindings_in, scope_of, visible_bindings
from gradfix.analysis.syntax.tree import Comprehension, FunctionNode

# None stands for a point that cannot be reached.
_State = frozenset[Binding] | None
_PLAIN_STATEMENTS = frozenset({ast.Assign, ast.AugAssign, ast.Expr})


@per_module
def reaching(module: Module, use: ast.Name) -> list[Binding]:
    """The bindings whose value `use` may read. For the target of `x += 1`, those of the value before."""
    bindings = visible_bindings(module, use.id, use)
    if len(bindings) < 2:
        return bindings
    flow = _solve(module, bindings[0])
    return bindings if use not in flow.seen else flow.in_order(flow.seen[use])


def reaching_end(module: Module, bindings: list[Binding]) -> list[Binding]:
    """Of all the bindings of one variable, those that may be in force when their scope has run."""
    flow = _solve(module, bindings[0]) if len(bindings) > 1 else None
    return flow.in_order(flow.final) if flow and flow.final else bindings


def uses_of(module: Module, binding: Binding) -> list[ast.Name]:
    """The places in this file that may read the value that `binding` gives."""
    return _uses_by_binding(module, binding.scope, binding.name).get(binding, [])


def uses_after(module: Module, binder: ast.AST | None) -> list[ast.Name]:
    """The same for the binding that a parameter, an import or a stored name makes."""
    binding = binding_of(module, binder) if binder else None
    return uses_of(module, binding) if binding else []


def is_tangled(module: Module, bindings: list[Binding]) -> bool:
    """Whether very many bindings reach a read of a variable that is read very often, so that its edges are too many."""
    if len(bindings) <= MOST_BINDINGS:
        return False
    return len(_reads_by_scope(module, bindings[0].name)[bindings[0].scope]) > MOST_BINDINGS


def ends_tangled(module: Module, uses: list[ast.Name]) -> bool:
    """The same for the last of a binding's uses."""
    return bool(uses) and is_tangled(module, reaching(module, uses[-1]))


@per_module
def _uses_by_binding(module: Module, scope: ast.AST, name: str) -> dict[Binding, list[ast.Name]]:
    uses = defaultdict(list)
    for node in _reads_by_scope(module, name).get(scope, ()):
        for binding in reaching(module, node):
            uses[binding].append(node)
    return uses


@per_module
def _reads_by_scope(module: Module, name: str) -> dict[ast.AST, list[ast.Name]]:
    """The reads of a name, under the scope of the variable that each one means."""
    reads = defaultdict(list)
    for node in module.names(name):
        is_read = type(node.ctx) is not ast.Store or type(module.parents[node]) is ast.AugAssign
        if is_read and (bindings := visible_bindings(module, name, node)):
            reads[bindings[0].scope].append(node)
    return reads


def _running_scope(module: Module, node: ast.AST) -> ast.AST:
    """Comprehensions and class bodies run where they stand; functions run later."""
    scope = scope_of(module, node)
    while isinstance(scope, Comprehension | ast.ClassDef):
        scope = scope_of(module, scope)
    return scope


def _is_foreign(module: Module, binding: Binding) -> bool:
    return binding.scope not in (scope_of(module, binding.node), _running_scope(module, binding.node))


def _join(*states: _State) -> _State:
    live = [state for state in states if state is not None]
    return live[0].union(*live[1:]) if live else None


class _Flow:
    """Follows one variable through the statements of its scope."""

    def __init__(self, module: Module, bindings: list[Binding]) -> None:
        self.seen: dict[ast.Name, frozenset[Binding]] = {}
        self.final: _State = None
        self._uses: dict[ast.AST, list[ast.Name]] = defaultdict(list)
        self._binds: dict[ast.AST, list[Binding]] = defaultdict(list)
        self._exits: list[tuple[list[_State], list[_State]]] = []
        self._passed: list[_State] = []
        self._numbers = {binding: number for number, binding in enumerate(bindings)}
        # Another function can run its `global` or `nonlocal` assignment at any time.
        self._foreign = {binding for binding in bindings if _is_foreign(module, binding)}
        scope = bindings[0].scope
        if not isinstance(scope, ast.Module | ast.ClassDef | FunctionNode):
            return
        for node in _reads_by_scope(module, bindings[0].name).get(scope, ()):
            if scope is scope_of(module, node) or scope is _running_scope(module, node):
                self._uses[_owner(module, node, scope)].append(node)
        for binding in bindings:
            if binding not in self._foreign:
                self._binds[_owner(module, binding.node, scope)].append(binding)
        self._involved = _with_ancestors(module, [*self._uses, *self._binds])
        self._conditional = {module.statement_of(walrus) for walrus in module.nodes(ast.NamedExpr)}
        self._jumps = _jumping_statements(module)
        self.final = self._block(scope.body, frozenset(self._binds[scope]))

    def in_order(self, state: frozenset[Binding]) -> list[Binding]:
        return sorted(state | self._foreign, key=self._numbers.__getitem__)

    def _block(self, block: list[ast.stmt], state: _State) -> _State:
        for statement in block:
            if statement in self._involved or statement in self._jumps:
                state = self._statement(statement, state)
        return state

    def _read(self, node: ast.AST, state: _State) -> None:
        for use in self._uses.get(node, ()) if state is not None else ():
            self.seen[use] = self.seen.get(use, frozenset()) | (state or frozenset())

    def _step(self, node: ast.AST, state: _State) -> _State:
        self._read(node, state)
        if state is None or not (binds := self._binds.get(node)):
            return state
        self._passed.append(frozenset(binds))
        if node in self._conditional and not isinstance(node, ast.For):
            # `:=` may be skipped, or be read later in the same statement.
            self._read(node, state.union(binds))
            return state.union(binds)
        return frozenset(binds)

    def _statement(self, statement: ast.stmt, state: _State) -> _State:
        if type(statement) in _PLAIN_STATEMENTS:
            return self._step(statement, state)
        if isinstance(statement, ast.For | ast.AsyncFor | ast.While):
            return self._loop(statement, state)
        state = self._step(statement, state)
        if isinstance(statement, ast.If):
            return _join(self._block(statement.body, state), self._block(statement.orelse, state))
        if isinstance(statement, ast.With | ast.AsyncWith):
            return self._block(statement.body, state)
        if isinstance(statement, ast.Try | ast.TryStar):
            return self._try(statement, state)
        if isinstance(statement, ast.Match):
            return _join(state, *(self._block(case.body, state) for case in statement.cases))
        if isinstance(statement, ast.Break | ast.Continue) and self._exits:
            self._exits[-1][isinstance(statement, ast.Continue)].append(state)
        return None if isinstance(statement, ast.Return | ast.Raise | ast.Break | ast.Continue) else state

    def _loop(self, loop: ast.For | ast.AsyncFor | ast.While, state: _State) -> _State:
        breaks: list[_State] = []
        continues: list[_State] = []
        self._exits.append((breaks, continues))
        while True:
            end = self._block(loop.body, self._step(loop, state))
            state, before = _join(state, end, *continues), state
            if state == before:
                break
        self._exits.pop()
        return _join(self._block(loop.orelse, state), *breaks)

    def _try(self, statement: ast.Try | ast.TryStar, state: _State) -> _State:
        mark = len(self._passed)
        done = self._block(statement.body, state)
        interrupted = _join(state, *self._passed[mark:])
        handled = [self._block(handler.body, self._step(handler, interrupted)) for handler in statement.handlers]
        done = _join(self._block(statement.orelse, done), *handled)
        self._block(statement.finalbody, _join(state, *self._passed[mark:]))
        return self._block(statement.finalbody, done)


@per_module
def _jumping_statements(module: Module) -> set[ast.AST]:
    """The statements that are or hold a `return`, `raise`, `break` or `continue`."""
    jumps = [node for kind in (ast.Return, ast.Raise, ast.Break, ast.Continue) for node in module.nodes(kind)]
    return _with_ancestors(module, jumps)


def _with_ancestors(module: Module, nodes: Sequence[ast.AST]) -> set[ast.AST]:
    found = set()
    for node in nodes:
        while node not in found:
            found.add(node)
            node = module.parents[node]
    return found


def _owner(module: Module, node: ast.AST, scope: ast.AST) -> ast.AST:
    """The statement or handler of `scope` that evaluates `node`; `scope` itself for a parameter."""
    owner = node
    while not isinstance(owner, (ast.stmt, ast.ExceptHandler)):
        owner = module.parent(owner)
    while owner is not scope and (outer := scope_of(module, owner)) is not scope and outer is not module.tree:
        owner = outer
    return owner


@per_module
def _solve(module: Module, first: Binding) -> _Flow:
    return _Flow(module, bindings_in(module, first.scope, first.name))
