"""The expressions that make a new tensor with no graph, and those that may give an alias of another."""

import ast

from gradfix.analysis.graph import origins
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, argument, keyword, last_name
from gradfix.analysis.torch_ops import OPERATIONS, operations_with, words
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
