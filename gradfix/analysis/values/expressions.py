"""The values of each kind of expression."""

import ast

from gradfix.analysis.names import External, Symbol, meanings
from gradfix.analysis.syntax import Module, Site, bindings_in, integer, is_tangled, reaching
from gradfix.analysis.values import model, operators
from gradfix.analysis.values.attributes import attribute
from gradfix.analysis.values.containers import element, entry
from gradfix.analysis.values.model import ANYTHING, BOOLEAN, UNKNOWN, Kind, Value, Values, just, union
from gradfix.analysis.values.operators import pairwise
from gradfix.analysis.values.plain import CONSTANTS
from gradfix.analysis.values.results import call_result
from gradfix.analysis.values.solver import Solver
from gradfix.analysis.values.usage import refined_by_use
from gradfix.analysis.values.variables import parameter, stored

_LITERALS = {bool: BOOLEAN, int: model.INTEGER, float: model.REAL, str: model.STRING, type(None): model.NONE}


def evaluate(solver: Solver, module: Module, node: ast.AST) -> Values:
    """The values of an expression, a parameter, an assignment's target or a definition."""
    if type(node) is ast.Name or type(node) is ast.Attribute:
        if type(node.ctx) is not ast.Store:
            return _named(solver, module, node)
        values = stored(solver, module, node)
        return refined_by_use(solver, module, node, values) if type(node) is ast.Name else values
    match node:
        case ast.Call():
            return call_result(solver, module, node)
        case ast.Constant(value):
            return just(_LITERALS.get(type(value), model.OTHER))
        case ast.arg():
            return refined_by_use(solver, module, node, parameter(solver, module, node))
        case ast.Subscript():
            return solver.of(module, node.value).expand(lambda value: _subscript(solver, module, value, node.slice))
        case ast.AugAssign(ast.Attribute() as target):
            # The statement stands for what its target holds before it runs.
            return attribute(solver, module, target)
    return _operation(solver, module, node) or just(_written(module, node))


def _operation(solver: Solver, module: Module, node: ast.AST) -> Values | None:
    match node:
        case ast.BinOp(left, operator, right):
            operands = solver.of(module, left), solver.of(module, right)
            found = pairwise(lambda first, second: operators.arithmetic(operator, first, second), *operands)
            return operators.powered(found, right) if isinstance(operator, ast.Pow) else found
        case ast.UnaryOp(ast.Not()) | ast.Compare(ops=[ast.Is() | ast.IsNot() | ast.In() | ast.NotIn()]):
            return just(BOOLEAN)
        case ast.UnaryOp(operand=inner) | ast.NamedExpr(value=inner):
            return solver.of(module, inner)
        case ast.Compare(left, _, [*_, right]):
            return pairwise(operators.comparison, solver.of(module, left), solver.of(module, right))
        case ast.IfExp(_, body, orelse):
            return union((solver.of(module, body), solver.of(module, orelse)))
        case ast.BoolOp(logic, [*firsts, last]):
            earlier = union(solver.of(module, part) for part in firsts)
            kept = earlier.without(Kind.NONE) if isinstance(logic, ast.Or) else earlier
            return union((kept, solver.of(module, last)))
    return None


def _written(module: Module, node: ast.AST) -> Value:
    match node:
        case ast.Tuple() | ast.List() | ast.ListComp() | ast.GeneratorExp():
            return Value(Kind.SEQUENCE, origin=Site(module, node))
        case ast.Dict() | ast.DictComp():
            return Value(Kind.MAPPING, origin=Site(module, node))
        case ast.FunctionDef() | ast.Lambda():
            return Value(Kind.OTHER, origin=Site(module, node))
        case ast.ClassDef():
            return Value(Kind.UNKNOWN, origin=Site(module, node))
        case ast.JoinedStr():
            return model.STRING
        case ast.Set() | ast.SetComp():
            return model.SET
    return UNKNOWN


def _named(solver: Solver, module: Module, node: ast.Name | ast.Attribute) -> Values:
    if isinstance(node, ast.Name):
        bindings = reaching(module, node)
        if is_tangled(module, bindings):
            return solver.shared(_ever_bound, Site(module, bindings[0].scope), node.id)
        if bindings and ast.alias not in [type(binding.node) for binding in bindings]:
            return union([solver.of(module, binding.node) for binding in bindings])
    if symbols := meanings(module, node):
        return union([_symbol(solver, symbol) for symbol in symbols])
    return attribute(solver, module, node) if isinstance(node, ast.Attribute) else ANYTHING


def _ever_bound(solver: Solver, scope: Site, name: str) -> Values:
    return union([solver.of(scope.module, binding.node) for binding in bindings_in(*scope, name)])


def _symbol(solver: Solver, symbol: Symbol) -> Values:
    if isinstance(symbol, External):
        return just(CONSTANTS.get(symbol.name) or Value(Kind.UNKNOWN, origin=symbol))
    return solver.of(*symbol) if isinstance(symbol, Site) else just(model.OTHER)


def _subscript(solver: Solver, module: Module, container: Value, index: ast.expr) -> Values:
    if container.kind in (Kind.TENSOR, Kind.ARRAY):
        indices = index.elts if isinstance(index, ast.Tuple) else [index]
        return just(operators.indexed(container, [(change, solver.of(module, change)) for change in indices]))
    if container == model.PANDAS:
        return just(container)
    if container.kind is Kind.MAPPING:
        return entry(solver, container, index)
    if isinstance(index, ast.Slice):
        is_sliceable = container.kind in (Kind.SEQUENCE, Kind.SHAPE, Kind.STRING)
        parts = container.parts if len(container.parts) == 1 and container.kind is Kind.SEQUENCE else ()
        return just(Value(container.kind, parts=parts)) if is_sliceable else ANYTHING
    return element(solver, container, integer(index))
