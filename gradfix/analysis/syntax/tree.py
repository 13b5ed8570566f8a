"""Small questions about syntax trees that need no context."""

import ast
from collections.abc import Iterator

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp

_LEAF_FIELDS = {"ctx", "op", "ops", "id", "attr", "arg", "asname", "module", "level", "kind", "type_comment"}


class _ChildFields(dict[type[ast.AST], tuple[str, ...]]):
    """The fields of each node type that can hold nodes, last first, ready for a stack."""

    def __missing__(self, kind: type[ast.AST]) -> tuple[str, ...]:
        fields = () if kind is ast.Constant else tuple(f for f in reversed(kind._fields) if f not in _LEAF_FIELDS)
        self[kind] = fields
        return fields


_CHILD_FIELDS = _ChildFields()


def parent_map(root: ast.AST) -> dict[ast.AST, ast.AST]:
    """Every node under `root` with its parent, parents first. Operators and contexts are left out."""
    parents: dict[ast.AST, ast.AST] = {}
    stack = [(root, root)]
    pop, push, node_type = stack.pop, stack.append, ast.AST
    while stack:
        node, parent = pop()
        parents[node] = parent
        for field in _CHILD_FIELDS[type(node)]:
            value = getattr(node, field)
            if type(value) is list:
                for child in reversed(value):
                    if isinstance(child, node_type):
                        push((child, node))
            elif isinstance(value, node_type):
                push((value, node))
    return parents


def walk(root: ast.AST) -> Iterator[ast.AST]:
    """`root` and every node under it, parents first."""
    return iter(parent_map(root))


def last_name(node: ast.AST) -> str | None:
    """`c` for `c` and for `a.b.c`."""
    if type(node) is ast.Attribute:
        return node.attr
    return node.id if type(node) is ast.Name else None


def called_name(node: ast.AST | None) -> str:
    """`c` for `c(...)` and for `a.b.c(...)`; empty for anything else."""
    return last_name(node.func) or "" if type(node) is ast.Call else ""


def is_name(node: ast.AST | None, name: str | None) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def is_none(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def integer(node: ast.AST | None) -> int | None:
    """The value of an integer literal, which may be negative."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        value = integer(node.operand)
        return None if value is None else -value
    return node.value if isinstance(node, ast.Constant) and type(node.value) is int else None


def is_literal(node: ast.AST) -> bool:
    """Whether `node` is an immutable constant, which means the same wherever it is written."""
    if isinstance(node, ast.Tuple):
        return all(is_literal(element) for element in node.elts)
    if isinstance(node, ast.BinOp):
        return is_literal(node.left) and is_literal(node.right)
    return is_literal(node.operand) if isinstance(node, ast.UnaryOp) else isinstance(node, ast.Constant)


def same_code(first: ast.AST, second: ast.AST | None) -> bool:
    return second is not None and ast.unparse(first) == ast.unparse(second)


def keyword(call: ast.Call, name: str) -> ast.keyword | None:
    return next((given for given in call.keywords if given.arg == name), None) if call.keywords else None


def argument(call: ast.Call, position: int | None, name: str | None = None) -> ast.expr | None:
    """What `call` visibly passes by that position or name."""
    if name and (given := keyword(call, name)):
        return given.value
    if position is None or position >= len(call.args):
        return None
    return None if ast.Starred in map(type, call.args[: position + 1]) else call.args[position]


def passed_values(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(given.value for given in call.keywords)]


def has_unpacking(call: ast.Call) -> bool:
    """Whether `*` or `**` hides some arguments."""
    return ast.Starred in map(type, call.args) or any(not given.arg for given in call.keywords)


def positional_parameters(function: FunctionNode | ast.Lambda) -> list[ast.arg]:
    return [*function.args.posonlyargs, *function.args.args]


def all_parameters(function: FunctionNode | ast.Lambda) -> list[ast.arg]:
    args = function.args
    return list(filter(None, (*args.posonlyargs, *args.args, args.vararg, *args.kwonlyargs, args.kwarg)))


def default_of(function: FunctionNode | ast.Lambda, parameter: ast.arg) -> ast.expr | None:
    parameters = [*positional_parameters(function), *function.args.kwonlyargs]
    defaults = [*function.args.defaults, *function.args.kw_defaults]
    return dict(zip(reversed(parameters), reversed(defaults), strict=False)).get(parameter)


def has_decorator(function: FunctionNode, name: str) -> bool:
    return any(name == (called_name(decorator) or last_name(decorator)) for decorator in function.decorator_list)


def caught_names(*handlers: ast.ExceptHandler) -> set[str | None]:
    """The names of the errors that the handlers list. A bare `except` stands for `Exception`."""
    return {last_name(part) for handler in handlers for part in walk(handler.type or ast.Name("Exception"))}


def code_statements(definition: FunctionNode | ast.ClassDef | ast.Module) -> list[ast.stmt]:
    """The body without its docstring."""
    return definition.body[1:] if ast.get_docstring(definition, clean=False) is not None else definition.body


def falls_through(block: list[ast.stmt]) -> bool:
    """Whether running `block` can reach its end."""
    return all(_continues(statement) for statement in block)


def _continues(statement: ast.stmt) -> bool:
    match statement:
        case ast.Return() | ast.Raise() | ast.Continue() | ast.Break() | ast.Assert(test=ast.Constant(value=False | 0)):
            return False
        case ast.If():
            return falls_through(statement.body) or falls_through(statement.orelse)
        case ast.With():
            return falls_through(statement.body)
        case ast.Try():
            paths = [statement.body + statement.orelse, *(handler.body for handler in statement.handlers)]
            return any(map(falls_through, paths)) and falls_through(statement.finalbody)
        case ast.While(test=ast.Constant(value=True | 1)):
            return any(isinstance(node, ast.Break) for node in walk(statement))
    return True


def is_target(node: ast.AST) -> bool:
    """Whether the node is given a value: it is a parameter, or is assigned to."""
    return type(node) is ast.arg or type(getattr(node, "ctx", None)) is ast.Store


def is_true(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and bool(node.value)
