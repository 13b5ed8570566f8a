"""What one place asks of a sequence: only to run through it, or to be a list."""

import ast
from enum import Flag, auto

from gradfix.analysis.age import ran_on_python2
from gradfix.analysis.graph import origins
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, integer, last_name
from gradfix.analysis.torch_ops import words
from gradfix.analysis.values import Kind, values_of


class Lazy(Flag):
    """What Python 3 gives where Python 2 gave a list."""

    ITERATOR = auto()
    VIEW = auto()
    RANGE = auto()
    UNINDEXED = ITERATOR | VIEW
    ANY = ITERATOR | VIEW | RANGE


_CONSUMERS = frozenset(
    words(
        """list tuple set frozenset dict sorted sum min max any all enumerate zip map filter iter reduce join extend
    update OrderedDict Counter deque chain izip imap product fromkeys fromiter writelines writerow tqdm
    ModuleList
    SGD Adam Adadelta Adagrad Adamax RMSprop LBFGS clip_grad_norm clip_grad_norm_"""
    )
)
_METHODS = {
    **dict.fromkeys(("append", "extend", "insert", "pop", "remove", "reverse", "sort"), Lazy.ANY),
    **dict.fromkeys(("index", "count"), Lazy.UNINDEXED),
}
_RANDOM_METHODS = {"shuffle": Lazy.ANY, "choice": Lazy.UNINDEXED}
_NUMPY = """array asarray asanyarray stack vstack hstack dstack concatenate mean sum std var median max min amax amin
    argmax argmin argsort sort unique prod cumsum average dot float32 float64 int32 int64 random.choice
    random.permutation"""
_TORCH = "tensor as_tensor Tensor FloatTensor DoubleTensor LongTensor IntTensor ByteTensor cat stack"
_FUNCTIONS = {
    **dict.fromkeys((f"numpy.{name}" for name in _NUMPY.split()), Lazy.UNINDEXED),
    **dict.fromkeys(
        (f"{owner}.{name}" for owner in ("torch", "torch.cuda") for name in _TORCH.split()), Lazy.UNINDEXED
    ),
    **dict.fromkeys(("random.choice", "random.sample"), Lazy.UNINDEXED),
    **dict.fromkeys(("random.shuffle", "numpy.random.shuffle", "json.dump", "json.dumps"), Lazy.ANY),
    **dict.fromkeys(("builtins.len", "builtins.reversed"), Lazy.ITERATOR),
}


def is_consumed(module: Module, node: ast.AST) -> bool:
    """Whether the place runs through `node` once, so that any iterable will do."""
    parent = module.parent(node)
    if isinstance(parent, ast.For | ast.comprehension):
        return parent.iter is node
    if isinstance(parent, ast.Assign):
        return all(isinstance(target, ast.Tuple | ast.List) for target in parent.targets)
    if isinstance(parent, ast.Call):
        return last_name(parent.func) in _CONSUMERS and qualified_name(module, parent.func) not in _FUNCTIONS
    return isinstance(parent, ast.Starred | ast.YieldFrom)


def list_use(module: Module, node: ast.AST, lazy: Lazy) -> str | None:
    """What the place does with `node`, if that fails or goes wrong for a value of this kind."""
    failing, use = _list_use(module, node)
    return use if lazy in failing else None


def _list_use(module: Module, node: ast.AST) -> tuple[Lazy, str]:
    match parent := module.parent(node):
        case ast.Subscript() if parent.value is node:
            return (Lazy.UNINDEXED, "indexed") if isinstance(parent.ctx, ast.Load) else (Lazy.ANY, "changed")
        case ast.Attribute() if parent.attr in _METHODS:
            return _METHODS[parent.attr], f"asked to `{parent.attr}`"
        case ast.BinOp(op=ast.Add() | ast.Mult()):
            other = parent.left if parent.right is node else parent.right
            return Lazy.UNINDEXED if _may_take_range(module, other) else Lazy.ANY, "added or repeated"
        case ast.AugAssign(op=ast.Add() | ast.Mult()) if parent.target is node:
            return Lazy.ANY, "extended"
        case ast.Compare(ops=[ast.Eq() | ast.NotEq()], left=left, comparators=[right]):
            if any(isinstance(side, ast.List | ast.ListComp) or _is_list_call(side) for side in (left, right)):
                return Lazy.ANY, "compared with a list"
    call = module.call_taking(node)
    if call and call.args[:1] == [node] and (name := qualified_name(module, call.func)) in _FUNCTIONS:
        return _FUNCTIONS[name or ""], f"passed to `{last_name(call.func)}`"
    # A generator object such as `RandomState` has these as methods.
    if call and call.args[:1] == [node] and isinstance(call.func, ast.Attribute) and call.func.attr in _RANDOM_METHODS:
        return _RANDOM_METHODS[call.func.attr], f"passed to `{call.func.attr}`"
    return Lazy(0), ""


def _may_take_range(module: Module, operand: ast.expr) -> bool:
    """An array, and one of NumPy's numbers too, does arithmetic with each element of a range."""
    values = values_of(module, operand)
    if ran_on_python2(module) or values.certainly(Kind.SEQUENCE):
        return values.seen_as(Kind.ARRAY, Kind.TENSOR)
    sources = [source.node for source in origins(Site(module, operand), True)]
    return not all(integer(node) is not None or last_name(getattr(node, "func", node)) == "len" for node in sources)


def _is_list_call(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and last_name(node.func) in ("list", "sorted", "tolist")
