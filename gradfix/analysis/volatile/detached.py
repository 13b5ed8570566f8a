"""The expressions that make a new tensor with no graph, and those that may give an alias of another."""

import ast

from gradfix.analysis.graph import classes_of, origins
from gradfix.analysis.names import class_of_self, qualified_name
from gradfix.analysis.syntax import (
    Binding,
    Module,
    Site,
    argument,
    assigned_value,
    called_name,
    keyword,
    last_name,
    per_round,
    reaching,
    uses_of,
)
from gradfix.analysis.torch_ops import OPERATIONS, has_inplace_name, operations_with, words
from gradfix.analysis.values import Kind, values_of
from gradfix.analysis.volatile.wrappers import truth

# Functions of `torch` that take `requires_grad=`.
FACTORIES = words(
    "zeros ones empty full eye arange linspace logspace rand randn tensor "
    "zeros_like ones_like empty_like full_like rand_like randn_like"
)
_OTHER_FACTORIES = words("from_numpy randperm randint range")
_INTEGER_CONSTRUCTORS = words("LongTensor IntTensor ShortTensor ByteTensor CharTensor BoolTensor")
_NEW_METHODS = words("new_zeros new_ones new_empty new_full new_tensor")
SIZE_QUERIES = operations_with("query") - {"requires_grad", "grad", "grad_fn", "retain_grad"}
# Methods that may return the tensor itself or a view of it. Their arguments give the result no graph.
SAME_MEMORY = operations_with("view", "conversion") | operations_with(element="cast")


def is_factory(module: Module, call: ast.Call) -> bool:
    """Whether the call makes a new tensor that needs no gradient."""
    name = last_name(call.func) or ""
    if truth(argument(call, None, "requires_grad")) is not False or keyword(call, "out"):
        return False
    if any(not named.arg for named in call.keywords):
        return False
    if name in FACTORIES or name in _OTHER_FACTORIES:
        return qualified_name(module, call.func) == f"torch.{name}"
    if name in _NEW_METHODS:
        return isinstance(call.func, ast.Attribute)
    if not is_constructor(module, call):
        return False
    # Given one tensor, a constructor returns an alias of it, with its graph.
    return name in _INTEGER_CONSTRUCTORS or len(call.args) != 1 or _is_no_tensor(module, call.args[0])


def is_constructor(module: Module, call: ast.Call) -> bool:
    """`x.new(...)`, or `torch.FloatTensor(...)` and its kin under any name."""
    if isinstance(call.func, ast.Attribute) and call.func.attr == "new":
        return True
    if last_name(call.func) in OPERATIONS:
        return False
    names = [qualified_name(*origin) or "" for origin in origins(Site(module, call.func))]
    return bool(names) and all(name.startswith("torch.") and name.endswith("Tensor") for name in names)


def _is_no_tensor(module: Module, node: ast.expr) -> bool:
    if isinstance(node, ast.List | ast.Tuple | ast.ListComp | ast.Starred | ast.Constant):
        return True
    return values_of(module, node).certainly(Kind.NUMBER, Kind.ARRAY, Kind.SEQUENCE, Kind.SHAPE)


def is_tensor_data(module: Module, node: ast.expr) -> bool:
    """Whether `node` is `.data` of a tensor, and not the field of a data set, a batch or a packed sequence."""
    if not isinstance(node, ast.Attribute) or node.attr != "data" or class_of_self(module, node.value):
        return False
    values = values_of(module, node.value)
    if values.certainly(Kind.TENSOR):
        return True
    if values.seen_as(Kind.OTHER, Kind.MODULE, Kind.MAPPING) or classes_of(Site(module, node.value)):
        return False
    is_packed = any("pack" in called_name(made).lower() for _, made in origins(Site(module, node.value)))
    return not is_packed and not _has_data_field(module)


@per_round(on_cycle=False)
def _has_data_field(module: Module) -> bool:
    """Whether the file has objects other than tensors with a `.data`."""
    makers = module.mentions("PackedSequence", "pack_padded_sequence", "pack_sequence", "namedtuple")
    return bool(makers) or any(class_of_self(module, store.value) for store in module.stores("data"))


def own_bindings(module: Module, name: ast.Name) -> list[Binding]:
    """The bindings that `name` may read, with those that `x = x.cuda()` passes on."""
    bindings = list(reaching(module, name))
    for binding in bindings:
        value = assigned_value(module, binding.node)
        if value and isinstance(root := memory_root(value), ast.Name) and root.id == name.id:
            bindings += [earlier for earlier in reaching(module, root) if earlier not in bindings]
    return bindings


def other_uses(module: Module, name: ast.Name, bindings: list[Binding]) -> list[ast.Name]:
    return [use for binding in bindings for use in uses_of(module, binding) if use is not name]


def memory_root(node: ast.expr) -> ast.expr:
    """The expression whose memory the value may share: `x` for `x[0].cuda().zero_()`."""
    while True:
        match node:
            case ast.Subscript(value=inner):
                node = inner
            case ast.Call(func=ast.Attribute(value=inner, attr=name)) if name in SAME_MEMORY or has_inplace_name(name):
                node = inner
            case _:
                return node


def outermost_alias(module: Module, node: ast.AST) -> ast.AST:
    """The longest expression around `node` that may share its memory, without changing it."""
    while True:
        parent = module.parent(node)
        if isinstance(parent, ast.Subscript) and parent.value is node:
            node = parent
        elif module.attribute_of(node) in SAME_MEMORY and (call := module.call_of(parent)):
            node = call
        else:
            return node


def is_loaded_batch(module: Module, target: ast.AST) -> bool:
    """Whether a loop takes the target from a `DataLoader`."""
    while isinstance(parent := module.parent(target), ast.Tuple | ast.List):
        target = parent
    if not isinstance(parent, ast.For):
        return False
    source = parent.iter
    while isinstance(source, ast.Call) and last_name(source.func) in ("enumerate", "tqdm", "iter") and source.args:
        source = source.args[0]
    found = origins(Site(module, source), True)
    names = [qualified_name(where, node.func) if isinstance(node, ast.Call) else None for where, node in found]
    return bool(names) and all(name and name.startswith("torch.") and name.endswith(".DataLoader") for name in names)
