"""Changes the trees of the project's files as they are compiled.

The text of a file stays as it is, so tracebacks and TorchScript see the user's code.
"""

import ast
import os

from . import MYPY
from .patching import builtins, replace

if MYPY:
    from .hints import Any, Callable, Iterator, Sequence, Wrapper

HOOKS_NAME = "__gradfix__"
# What the hooks are in a process without the probe, such as a worker of joblib's.
IDLE_HOOKS = """type("Hooks", (), dict(
    __getattr__=lambda hooks, name: lambda *args: args[-1],
    is_due=lambda hooks, place, counter, period, remainder: counter % period == remainder,
))()"""


class Hooks(object):
    def __reduce__(self):
        # type: () -> tuple[Any, ...]
        return eval, (IDLE_HOOKS, {})


HOOKS = Hooks()


def on_compilation(changes):
    # type: (Sequence[Callable[[Any, str], None]]) -> None
    """Each change is given the tree and the real path of every file. Python 2's imports do not come this way."""

    def compile_changed(original, source, filename, mode, flags=0, *args, **kwargs):
        # type: (Wrapper, Any, Any, str, int, *Any, **Any) -> Any
        is_file = mode == "exec" and not flags & ast.PyCF_ONLY_AST
        if is_file and "-packages" not in str(filename) and os.path.isfile(filename):
            is_tree = isinstance(source, ast.AST)  # as pytest's rewritten tests are
            source = source if is_tree else original(source, filename, mode, flags | ast.PyCF_ONLY_AST)
            for change in changes:
                change(source, os.path.realpath(filename))
            bind_hooks(source)
        return original(source, filename, mode, flags, *args, **kwargs)

    setattr(builtins, HOOKS_NAME, HOOKS)
    replace(builtins, "compile", compile_changed)


def offer(name, function):
    # type: (str, Wrapper) -> str
    """Make a function known to the changed code, and give the name that it has there."""
    setattr(HOOKS, name, function)
    return "%s.%s" % (HOOKS_NAME, name)


def must_be_first(statement):
    # type: (Any) -> bool
    is_text = isinstance(statement, ast.Expr) and type(statement.value).__name__ in ("Str", "Constant")
    return is_text or (isinstance(statement, ast.ImportFrom) and statement.module == "__future__")


def bind_hooks(tree):
    # type: (Any) -> None
    """As a global of the file, they go along with a function that is pickled by value."""
    if any(getattr(node, "id", None) == HOOKS_NAME for node in ast.walk(tree)):
        start = next(index for index, statement in enumerate(tree.body) if not must_be_first(statement))
        binding = ast.parse("%s = %s" % (HOOKS_NAME, HOOKS_NAME)).body[0]
        for node in ast.walk(binding):
            ast.copy_location(node, tree.body[start])
        tree.body.insert(start, binding)


def call_at(place, name, *args):
    # type: (Any, str, *Any) -> Any
    """A call that tracebacks put where `place` is. An argument is a node, or a value that `repr` spells."""
    call = ast.parse("%s(%s)" % (name, ", ".join("0" if isinstance(arg, ast.AST) else repr(arg) for arg in args)))
    for node in ast.walk(call):
        vars(ast.copy_location(node, place))["is_ours"] = True
    value = vars(call.body[0])["value"]
    value.args = [arg if isinstance(arg, ast.AST) else spelled for arg, spelled in zip(args, value.args)]
    return value


def statement_at(place, name, *args):
    # type: (Any, str, *Any) -> Any
    return ast.copy_location(ast.Expr(call_at(place, name, *args)), place)


def nodes_under(root):
    # type: (Any) -> Iterator[Any]
    """Without the functions that Numba compiles, since it reads their bytecode."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if not any("jit" in ast.dump(decorator) for decorator in getattr(node, "decorator_list", ())):
            yield node
            waiting.extend(ast.iter_child_nodes(node))


def put_before(tree, announce):
    # type: (Any, Callable[[Any], Any]) -> None
    """Put what `announce` gives for a statement, unless that is None, before it."""
    for node in list(nodes_under(tree)):
        for field in ("body", "orelse", "finalbody"):
            block = getattr(node, field, None)
            if isinstance(block, list):
                block[:] = [made for statement in block for made in (announce(statement), statement) if made]


def span_of(node):
    # type: (Any) -> tuple[Any, ...]
    return tuple(getattr(node, name, None) for name in ("lineno", "col_offset", "end_lineno", "end_col_offset"))
