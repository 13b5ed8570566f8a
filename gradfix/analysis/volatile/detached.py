"""Whether a value is certainly outside any graph."""

import ast

from gradfix.analysis.graph import classes_of, origins
from gradfix.analysis.names import class_of_self, is_torch_call, qualified_name
from gradfix.analysis.syntax import (
    Binding,
    Module,
    Site,
    argument,
    assigned_value,
    assignment_targets,
    has_unpacking,
    is_name,
    keyword,
    last_name,
    per_round,
    reaching,
    uses_of,
)
from gradfix.analysis.torch_ops import words
from gradfix.analysis.values import Kind, values_of
from gradfix.analysis.volatile.wrappers import truth, wrappers

# Functions of `torch` that take `requires_grad=`.
FACTORIES = words(
    "zeros ones empty full eye arange linspace logspace rand randn tensor "
    "zeros_like ones_like empty_like full_like rand_like randn_like"
)
_OTHER_FACTORIES = words("from_numpy randperm randint range")
_INTEGER_CONSTRUCTORS = words("LongTensor IntTensor ShortTensor ByteTensor CharTensor BoolTensor")
_NEW_METHODS = words("new_zeros new_ones new_empty new_full new_tensor")
# Methods whose result has no graph, whatever they are called on.
_NO_GRADIENT = words("long int short byte char bool eq ne lt le gt ge nonzero argmax argmin argsort")
SIZE_QUERIES = words("size shape dim ndim ndimension numel nelement is_cuda device dtype get_device")
# Methods that may return the tensor itself or a view of it. Their arguments give the result no graph.
SAME_MEMORY = words(
    "cuda cpu to type type_as float double half long int short byte char bool contiguous pin_memory view view_as "
    "reshape flatten squeeze unsqueeze t transpose permute expand expand_as narrow select"
)
_NEW_MEMORY = words(
    "clone repeat add sub mul div neg abs exp log sqrt pow sign clamp round floor ceil sum mean mm matmul bmm "
    "index_select gather masked_select masked_fill cat stack sin cos tanh sigmoid bernoulli"
)
_PLAIN_BUILTINS = frozenset({"builtins.len", "builtins.int", "builtins.float"})
_ATTACHING = ("requires_grad_", "register_hook", "retain_grad")


def is_factory(module: Module, call: ast.Call) -> bool:
    """Whether the call makes a new tensor that needs no gradient."""
    name = last_name(call.func) or ""
    if truth(argument(call, None, "requires_grad")) is not False or keyword(call, "out"):
        return False
    if any(not each.arg for each in call.keywords):
        return False
    if name in FACTORIES or name in _OTHER_FACTORIES:
        return qualified_name(module, call.func) == f"torch.{name}"
    if name in _NEW_METHODS:
        return isinstance(call.func, ast.Attribute)
    is_constructor = name == "new" or (name.endswith("Tensor") and is_torch_call(module, call))
    if is_constructor and name in _INTEGER_CONSTRUCTORS:
        return True
    # Given one tensor, a constructor returns an alias of it, with its graph.
    return is_constructor and (len(call.args) != 1 or _is_no_tensor(module, call.args[0]))


def _is_no_tensor(module: Module, node: ast.expr) -> bool:
    if isinstance(node, ast.List | ast.Tuple | ast.ListComp | ast.Starred) or is_graphless(module, node):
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
    made = [each for _, each in origins(Site(module, node.value)) if isinstance(each, ast.Call)]
    return not any("pack" in (last_name(each.func) or "").lower() for each in made) and not _has_data_field(module)


@per_round(on_cycle=False)
def _has_data_field(module: Module) -> bool:
    """Whether the file has objects other than tensors with a `.data`."""
    stores = [each for each in module.attributes("data") if isinstance(each.ctx, ast.Store)]
    return any(class_of_self(module, each.value) for each in stores) or any(
        word in module.text for word in ("PackedSequence", "pack_padded_sequence", "pack_sequence", "namedtuple")
    )


@per_round(on_cycle=False)
def is_graphless(module: Module, node: ast.expr) -> bool:
    """Whether the value certainly needs no gradient. Numbers and arrays count."""
    match node:
        case ast.Constant() | ast.Compare():
            return True
        case ast.Name():
            bindings = own_bindings(module, node)
            if bindings and all(_binds_graphless(module, each) for each in bindings):
                return all(only_reads(module, use) for use in other_uses(module, node, bindings))
        case ast.Attribute() if node.attr in SIZE_QUERIES or is_tensor_data(module, node):
            return True
        case ast.Subscript():
            return is_graphless(module, node.value)
        case ast.BinOp():
            return is_graphless(module, node.left) and is_graphless(module, node.right)
        case ast.UnaryOp():
            return is_graphless(module, node.operand)
        case ast.IfExp():
            return is_graphless(module, node.body) and is_graphless(module, node.orelse)
        case ast.Tuple() | ast.List():
            return all(is_graphless(module, each) for each in node.elts)
        case ast.Call() if _returns_graphless(module, node):
            return True
    is_operand = isinstance(module.parent(node), ast.BinOp | ast.Call) and module.parent(node) not in wrappers(module)
    return is_operand and values_of(module, node).certainly(Kind.NUMBER, Kind.ARRAY, Kind.SHAPE)


def _returns_graphless(module: Module, call: ast.Call) -> bool:
    if wrapper := wrappers(module).get(call):
        return truth(wrapper.requires_grad) is False and not has_unpacking(call)
    if is_factory(module, call) or qualified_name(module, call.func) in _PLAIN_BUILTINS:
        return True
    if not isinstance(call.func, ast.Attribute) or keyword(call, "out"):
        return False
    name, operands = call.func.attr, [*call.args, *(each.value for each in call.keywords)]
    if name == "detach" or name in _NO_GRADIENT or name in SIZE_QUERIES:
        return True
    if is_torch_call(module, call):
        return name in _NEW_MEMORY and all(is_graphless(module, each) for each in operands)
    if name in SAME_MEMORY or name in ("repeat", "resize_", "resize_as_", "normal_", "uniform_", "random_"):
        return is_graphless(module, call.func.value)
    is_known = name in _NEW_MEMORY or (is_in_place(name) and name not in _ATTACHING)
    return is_known and all(is_graphless(module, each) for each in (call.func.value, *operands))


def is_in_place(method: str) -> bool:
    return method.endswith("_")


def own_bindings(module: Module, name: ast.Name) -> list[Binding]:
    """The bindings that `name` may read, with those that `x = x.cuda()` passes on."""
    bindings = list(reaching(module, name))
    for each in bindings:
        value = assigned_value(module, each.node)
        if value and isinstance(root := memory_root(value), ast.Name) and root.id == name.id:
            bindings += [earlier for earlier in reaching(module, root) if earlier not in bindings]
    return bindings


def other_uses(module: Module, name: ast.Name, bindings: list[Binding]) -> list[ast.Name]:
    return [use for each in bindings for use in uses_of(module, each) if use is not name]


def memory_root(node: ast.expr) -> ast.expr:
    """The expression whose memory the value may share: `x` for `x[0].cuda().zero_()`."""
    while True:
        match node:
            case ast.Subscript(value=inner):
                node = inner
            case ast.Call(func=ast.Attribute(value=inner, attr=name)) if name in SAME_MEMORY or is_in_place(name):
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


def _binds_graphless(module: Module, binding: Binding) -> bool:
    value = assigned_value(module, binding.node)
    return is_graphless(module, value) if value else is_loaded_batch(module, binding.node)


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
    return bool(found) and all(isinstance(node, ast.Call) and _is_plain_loader(where, node) for where, node in found)


def _is_plain_loader(module: Module, call: ast.Call) -> bool:
    """Tensors that are put into a data set or a list by hand keep their graph through the loader."""
    dataset = argument(call, 0, "dataset")
    if not dataset or not is_torch_call(module, call) or last_name(call.func) != "DataLoader":
        return False
    for where, node in origins(Site(module, dataset)):
        if not isinstance(node, ast.Call) or last_name(node.func) in ("list", "zip"):
            return False
        if last_name(node.func) == "TensorDataset" and not all(is_graphless(where, each) for each in node.args):
            return False
    return True


def only_reads(module: Module, use: ast.Name) -> bool:
    """Whether this use can neither give the tensor a graph nor hand it to code that might."""
    node = outermost_alias(module, use)
    parent = module.parent(node)
    if isinstance(getattr(node, "ctx", None), ast.Store):
        value = parent.value if isinstance(parent, ast.AugAssign) else assigned_value(module, node)
        return value is not None and is_graphless(module, value)
    if isinstance(parent, ast.Attribute):
        call = module.call_of(parent)
        if call and is_in_place(parent.attr):
            is_statement = isinstance(module.parent(call), ast.Expr)
            return is_statement and parent.attr not in _ATTACHING and all(is_graphless(module, a) for a in call.args)
        return isinstance(parent.ctx, ast.Load)
    if isinstance(parent, ast.Call):
        name = last_name(parent.func) or ""
        return parent in wrappers(module) or name in ("len", "print") or name in _NEW_MEMORY or name in _NO_GRADIENT
    if targets := assignment_targets(module, node):
        return all(is_name(each, use.id) for each in targets)
    return isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Compare | ast.Subscript)


def is_integer_tensor(node: ast.expr) -> bool:
    """Whether the expression ends in a cast to a type that can have no gradient."""
    match node:
        case ast.Call(func=ast.Attribute(attr="cuda" | "cpu" | "contiguous" | "squeeze" | "unsqueeze", value=inner)):
            return is_integer_tensor(inner)
    return isinstance(node, ast.Call) and last_name(node.func) in ("long", "int", "byte")
