"""The values of attributes: of tensors and arrays, of the project's instances, and of a Function's context."""

import ast
from bisect import bisect_left
from operator import attrgetter

from gradfix.analysis.graph import attribute_definitions, returned_values
from gradfix.analysis.names import (
    AutogradFunction,
    External,
    autograd_function,
    class_of_self,
    find_member,
    is_class,
    is_store,
    modules_of_relatives,
    relatives,
)
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Site,
    argument,
    has_decorator,
    is_name,
    is_target,
    last_name,
    same_code,
    walk,
)
from gradfix.analysis.values.model import ANYTHING, NOTHING, PANDAS, TENSOR, Kind, Value, Values, just, sequence, union
from gradfix.analysis.values.options import OPTION_HOLDERS, option_values
from gradfix.analysis.values.plain import array_attribute
from gradfix.analysis.values.solver import Solver
from gradfix.analysis.values.tensors import tensor_attribute

PARSED_OPTIONS = Value(Kind.OTHER, origin=External("argparse.Namespace"))


def attribute(solver: Solver, module: Module, node: ast.Attribute) -> Values:
    if isinstance(node.ctx, ast.Load) and (store := _store_just_before(module, node)):
        return solver.of(module, store)
    owners = solver.of(module, node.value)
    if owners.each and owners.certainly(Kind.NONE):
        return ANYTHING
    return owners.expand(lambda owner: attribute_of(solver, module, owner, node))


def _store_just_before(module: Module, read: ast.Attribute) -> ast.expr | None:
    """The `self.x = ...` earlier in the same block, if nothing between them can change `self.x`."""
    if not isinstance(read.value, ast.Name) or len(module.attributes(read.attr)) < 3:
        return None
    statement = module.statement_of(read)
    if isinstance(statement, ast.While):
        return None
    block = module.block_of(statement)
    end = bisect_left(block, (statement.lineno, statement.col_offset), key=attrgetter("lineno", "col_offset"))
    for earlier in reversed(block[max(end - 6, 0) : end]):
        if not isinstance(earlier, ast.Assign | ast.AugAssign):
            return None
        for target in earlier.targets if isinstance(earlier, ast.Assign) else [earlier.target]:
            if last_name(target) == read.attr and same_code(target, read):
                return target
            stored = [part for part in walk(target) if is_target(part)]
            if any(last_name(node) in (read.attr, read.value.id) for node in stored):
                return None
        if any(isinstance(node, ast.Call) and _is_given(node, read.value.id) for node in walk(earlier.value)):
            return None
    return None


def _is_given(call: ast.Call, owner: str) -> bool:
    return any(is_name(node, owner) for node in (getattr(call.func, "value", None), *call.args))


def attribute_of(solver: Solver, module: Module, owner: Value, node: ast.Attribute) -> Values:
    name = node.attr
    if owner.kind is Kind.TENSOR:
        return just(tensor_attribute(owner, name))
    if owner.kind is Kind.ARRAY:
        return just(array_attribute(owner, name))
    if owner.kind is Kind.NONE:
        return NOTHING
    if isinstance(owner.origin, Site) and is_class(owner.origin):
        return solver.shared(_member, owner.origin, name)
    if owner == PARSED_OPTIONS or (owner.kind is Kind.UNKNOWN and last_name(node.value) in OPTION_HOLDERS):
        if owner != PARSED_OPTIONS:
            solver.guess()
        return option_values(solver, module, name)
    if owner == PANDAS:
        return just(owner)
    if isinstance(owner.origin, External):
        return just(Value(Kind.UNKNOWN, origin=External(f"{owner.origin.name}.{name}")))
    if owner.kind is Kind.UNKNOWN and name == "data":
        return just(owner)
    if owner.kind is Kind.MODULE and name in ("weight", "bias"):
        return just(TENSOR)
    if len(owner.parts) == 2 and name in ("values", "indices"):
        return just(owner.parts[name == "indices"])
    return just(sequence(Value(Kind.NUMBER))) if name == "shape" else ANYTHING


def _member(solver: Solver, cls: Site, name: str) -> Values:
    definitions = list(attribute_definitions(cls, name))
    if function := autograd_function(cls):
        if name in ("saved_tensors", "saved_variables"):
            return _saved_tensors(function)
        if name == "apply" and (forward := find_member(cls, "forward")):
            return solver.of(*forward)
        definitions += _context_stores(function, name)
    elif not definitions or any(isinstance(definition.node, ast.Attribute) for definition in definitions):
        definitions += _registered(cls, name)
    if not definitions:
        return just(TENSOR) if name in ("weight", "bias") and _extends_layer(cls) else ANYTHING
    return union(_defined(solver, definition) for definition in dict.fromkeys(definitions))


def _extends_layer(cls: Site) -> bool:
    assert isinstance(cls.node, ast.ClassDef)
    return any((last_name(base) or "").startswith(("Linear", "Conv", "BatchNorm")) for base in cls.node.bases)


def _defined(solver: Solver, definition: Site) -> Values:
    if isinstance(definition.node, FunctionNode) and has_decorator(definition.node, "property"):
        return union([solver.of(*source) for source in returned_values(definition)] or [ANYTHING])
    return solver.of(*definition)


def _context_stores(function: AutogradFunction, name: str) -> list[Site]:
    methods = filter(None, (function.forward, function.setup_context, function.backward))
    accesses = [Site(definition.module, node) for definition in methods for node in definition.context_attributes(name)]
    return list(filter(is_store, accesses))


def _saved_tensors(function: AutogradFunction) -> Values:
    methods = filter(None, (function.forward, function.setup_context))
    saves = [Site(method.module, call) for method in methods for call in method.context_calls("save_for_backward")]
    return union([just(Value(Kind.SEQUENCE, origin=call)) for call in saves] or [just(sequence(TENSOR))])


def _registered(cls: Site, name: str) -> list[Site]:
    """The values given to `self.register_buffer("name", value)` and its kin."""
    family = relatives(cls)
    return [
        Site(module, value)
        for module in modules_of_relatives(cls)
        for call in module.calls("register_buffer", "register_parameter", "add_module")
        if getattr(argument(call, 0, "name"), "value", None) == name and (value := argument(call, 1, "tensor"))
        if isinstance(call.func, ast.Attribute) and class_of_self(module, call.func.value) in family
    ]
