"""What a call returns."""

import ast

from gradfix.analysis.graph import callees, returned_values
from gradfix.analysis.limits import DEEPEST_NESTING
from gradfix.analysis.names import (
    External,
    external_bases,
    find_member,
    is_class,
    is_super_call,
    is_wrapped,
    meanings,
    qualified_name,
    subclasses,
)
from gradfix.analysis.syntax import FunctionNode, Module, Site, falls_through, per_module, scope_of
from gradfix.analysis.torch_ops import words
from gradfix.analysis.values import tables
from gradfix.analysis.values.arguments import Arguments
from gradfix.analysis.values.attributes import PARSED_OPTIONS, attribute_of
from gradfix.analysis.values.containers import entry
from gradfix.analysis.values.factories import torch_function
from gradfix.analysis.values.layers import layer_name, layer_result, written_layers
from gradfix.analysis.values.loaders import loader
from gradfix.analysis.values.model import (
    ANYTHING,
    ARRAY,
    NONE,
    NOTHING,
    NUMBER,
    OTHER,
    PANDAS,
    TENSOR,
    Kind,
    Value,
    Values,
    as_tensor,
    just,
    sequence,
    union,
)
from gradfix.analysis.values.outside_stores import is_reconfigured, is_set_from_outside
from gradfix.analysis.values.plain import array_method, plain_function, string_method
from gradfix.analysis.values.solver import Solver
from gradfix.analysis.values.tensors import tensor_operation
from gradfix.analysis.values.usage import is_tensor_call
from gradfix.analysis.values.variables import annotated, instance_of

_SAME_MODULE = words("cuda cpu to eval train float double half type")
_KNOWN_BASES = (
    "torch.nn.",
    "torch.autograd.Function",
    "torch.autograd.function.",
    "torch.optim",
    "builtins.object",
    "abc.",
)


def call_result(solver: Solver, module: Module, call: ast.Call) -> Values:
    arguments, func = Arguments(solver, module, call), call.func
    if not isinstance(func, ast.Attribute) or meanings(module, func):
        return solver.of(module, func).expand(lambda callee: _called(callee, arguments))
    if is_super_call(func.value):
        return union([solver.shared(_returned, callee.function) for callee in callees(module, call)] or [ANYTHING])
    if func.attr == "parse_args":
        return just(PARSED_OPTIONS)
    owners = solver.of(module, func.value)
    if owners.certainly(Kind.NONE):
        return ANYTHING
    return owners.expand(lambda owner: _method_result(owner, func, arguments))


def _method_result(owner: Value, func: ast.Attribute, arguments: Arguments) -> Values:
    name = func.attr
    if owner == PANDAS:
        return just(owner)
    if owner.kind is Kind.TENSOR or (owner.kind is Kind.UNKNOWN and is_tensor_call(arguments.module, arguments.call)):
        return tensor_operation(as_tensor(owner), name, arguments)
    if owner.kind is Kind.ARRAY:
        return just(array_method(owner, name, arguments))
    if owner.kind is Kind.STRING:
        return just(string_method(name))
    if owner.kind is Kind.MAPPING and name == "get" and (key := arguments.node(0)):
        return union((entry(arguments.solver, owner, key), arguments.values(1) if arguments.node(1) else just(NONE)))
    if owner.kind is Kind.MODULE and name in _SAME_MODULE:
        return just(owner)
    if owner.kind is Kind.MODULE and name == "forward":
        return _called(owner, arguments)
    if name == "parameters" and owner.kind in (Kind.MODULE, Kind.UNKNOWN):
        return just(sequence(TENSOR))
    if name == "item" and owner.kind in (Kind.UNKNOWN, Kind.NUMBER) and not arguments.positional:
        return just(NUMBER)
    if owner.kind is Kind.UNKNOWN and not owner.origin and (found := _of_unknown(owner, name, arguments)):
        return just(found)
    if owner.kind is Kind.NUMBER:
        # A variable that starts as a number is a tensor by the time a method is called on it.
        return NOTHING
    methods = attribute_of(arguments.solver, arguments.module, owner, func)
    return methods.expand(lambda callee: _called(callee, arguments))


def _of_unknown(owner: Value, name: str, arguments: Arguments) -> Value | None:
    """What holds whether the owner is a tensor, an array or a module."""
    if name == "astype":
        return ARRAY.with_dtype(arguments.dtype(None, 0))
    if name in ("cpu", "cuda", "clone"):
        return owner
    if name in ("float", "double", "half", "bool"):
        return owner.with_dtype(tables.CASTS[name])
    if name in ("sum", "mean", "norm") and not arguments.call.args and not arguments.call.keywords:
        return Value(Kind.UNKNOWN, rank=0)
    return None


def _called(callee: Value, arguments: Arguments) -> Values:
    origin = callee.origin
    if callee.kind is Kind.NONE:
        return NOTHING
    if isinstance(origin, External):
        if origin.name.startswith("torch.utils.data.") and origin.name.endswith(".DataLoader"):
            return loader(arguments, _returned)
        if origin.name.startswith("pandas."):
            return just(PANDAS)
        if origin.name.startswith("torch.optim.") and origin.name.rpartition(".")[2][:1].isupper():
            return just(Value(Kind.OTHER, origin=Site(arguments.module, arguments.call)))
        if origin.name == "argparse.Namespace":
            return just(PARSED_OPTIONS)
        if layer_name(origin.name):
            return just(Value(Kind.MODULE, origin=Site(arguments.module, arguments.call)))
        return (torch_function if origin.name.startswith("torch.") else plain_function)(origin.name, arguments)
    if origin is None or callee.kind in (Kind.SEQUENCE, Kind.MAPPING):
        return ANYTHING
    if is_class(origin) and callee.kind is Kind.UNKNOWN:
        return ANYTHING if _is_opaque(origin) else just(instance_of(origin))
    if isinstance(origin.node, FunctionNode | ast.Lambda):
        return arguments.solver.shared(_returned, origin)
    return _instance_result(callee, arguments, None, 0)


def _is_opaque(cls: Site) -> bool:
    """Whether an instance may be a tensor, a container or a number."""
    return any(not name.startswith(_KNOWN_BASES) or name == "torch.nn.Parameter" for name in external_bases(cls))


def _instance_result(instance: Value, arguments: Arguments, inputs: Values | None, nesting: int) -> Values:
    """What an instance returns when it is called with `inputs`, by default the call's first argument."""
    origin, solver = instance.origin, arguments.solver
    if not isinstance(origin, Site) or nesting > DEEPEST_NESTING + 1:
        return ANYTHING
    if is_class(origin):
        return solver.shared(_returned_by_instance, origin)
    module, made = origin
    if not isinstance(made, ast.Call) or not (name := layer_name(qualified_name(module, made.func) or "")):
        return ANYTHING
    construction = Arguments(solver, module, made)
    if name in tables.LOSS_MODULES:
        solver.guess(lambda: is_set_from_outside(origin.project, "reduction"))
        return just(TENSOR) if is_reconfigured(origin, "reduction") else layer_result(name, construction, ANYTHING)
    found = inputs or arguments.values(0, "input")
    if name == "Sequential" or name.endswith("DataParallel"):
        layers = written_layers(made)
        for layer in (layers or ())[: None if name == "Sequential" else 1]:
            found = union([_instance_result(one, arguments, found, nesting + 1) for one in construction.of(layer).each])
        return found if layers else ANYTHING
    return layer_result(name, construction, found)


def _returned_by_instance(solver: Solver, cls: Site) -> Values:
    methods = {find_member(kin, "__call__") or find_member(kin, "forward") for kin in (cls, *subclasses(cls))}
    return union(solver.shared(_returned, method) if method else ANYTHING for method in methods)


@per_module
def _falls_through(module: Module, function: ast.FunctionDef) -> bool:
    return falls_through(function.body)


@per_module
def _generators(module: Module) -> set[ast.AST]:
    return {scope_of(module, node) for node in (*module.nodes(ast.Yield), *module.nodes(ast.YieldFrom))}


def _returned(solver: Solver, function: Site) -> Values:
    module, node = function
    if isinstance(node, ast.Lambda):
        return solver.of(module, node.body)
    if not isinstance(node, ast.FunctionDef) or is_wrapped(module, node):
        return ANYTHING
    if node in _generators(module):
        return just(OTHER)
    declared = annotated(module, node.returns)
    if declared and not declared.certainly(Kind.TENSOR):
        return declared
    returned = [solver.of(*source) for source in returned_values(function)]
    if not returned:
        return ANYTHING
    found = union([*returned, *([just(NONE)] if _falls_through(module, node) else [])])
    return found.map(as_tensor) if declared else found
