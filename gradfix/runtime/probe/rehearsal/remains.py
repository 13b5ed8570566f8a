"""Tells what an error was made of: the expression that raised it in each frame, and the values in that statement."""

import ast
import itertools
import linecache
import sys

from .. import MYPY
from ..compiling import offer, put_before, span_of, statement_at
from ..frames import user_file
from ..patching import builtins, or_none
from ..pytorch import torch
from .descriptions import describe

if MYPY:
    from ..hints import Any, Iterator, Record
    from ..session import Session

FRAMES = 4
BROAD_ERRORS = ("Exception", "BaseException", "RuntimeError")
# Calls that can be made again without changing anything.
PURE_BUILTINS = "abs bool float int len max min range round str sum"
PURE_METHODS = "decode encode format get items join keys lower lstrip replace rstrip split strip values"
IMPURE_NAMES = ("backward", "load", "save", "step", "grad", "sort", "resize", "fill", "shuffle", "tofile", "dump")
NEVER_AGAIN = ("Lambda", "Yield", "YieldFrom", "Await", "NamedExpr")


class Remains(object):
    """`root` is the project in the mirror."""

    def __init__(self, session, root):
        # type: (Session, str) -> None
        self.session = session
        self.root = root
        self.caught = session.seen.setdefault("caught", {})
        self.passes_before = {}  # type: dict[tuple[str, int], int]
        self.names = offer("tried", self.on_try), offer("caught", self.on_caught)
        session.examine_crash = self.examine

    def examine(self, trace):
        # type: (Any) -> list[Record]
        """The project's innermost frames, innermost first."""
        entries = []
        while trace is not None:
            if user_file(trace.tb_frame.f_code).startswith(self.root):
                entries.append(trace)
            trace = trace.tb_next
        return [scene for scene in map(or_none(scene_of), entries[::-1][:FRAMES]) if scene]

    def change(self, tree, path):
        # type: (Any, str) -> None
        """A handler that takes any error and goes on may hide that nothing works."""

        def announce(attempt):
            # type: (Any) -> Any
            broad = list(filter(is_broad, getattr(attempt, "handlers", ())))
            for handler in broad:
                handler.body.insert(
                    0, statement_at(handler.body[0], self.names[1], path, attempt.lineno, handler.lineno)
                )
            return statement_at(attempt, self.names[0], path, attempt.lineno) if broad else None

        if path.startswith(self.root):
            put_before(tree, announce)

    def on_try(self, path, start):
        # type: (str, int) -> None
        self.passes_before[path, start] = self.session.passes

    def on_caught(self, path, start, line):
        # type: (str, int, int) -> None
        _, error, trace = sys.exc_info()
        place, passes = "%s:%d" % (path, line), self.session.passes
        if place not in self.caught and isinstance(error, Exception):
            noted = dict(self.session.note_error(error, trace), scenes=self.examine(trace))
            # Around several steps, a handler does not skip a batch: it ends the training.
            ends = passes if passes > self.passes_before.get((path, start), passes) + 1 else None
            self.caught[place] = {"handler": (path, line), "count": 0, "error": noted, "ended_at": ends}
        if place in self.caught:
            self.caught[place]["count"] += 1


def is_broad(handler):
    # type: (Any) -> bool
    return not handler.type or any(getattr(node, "id", "") in BROAD_ERRORS for node in ast.walk(handler.type))


def scene_of(trace):
    # type: (Any) -> Record
    frame, path, line = trace.tb_frame, user_file(trace.tb_frame.f_code), trace.tb_lineno
    positions = getattr(frame.f_code, "co_positions", None)  # from Python 3.11 on
    position = positions and next(itertools.islice(positions(), trace.tb_lasti // 2, None))
    tree = ast.parse("".join(linecache.getlines(path)))
    around = [node for node in ast.walk(tree) if isinstance(node, ast.stmt) and node.lineno <= line <= span_of(node)[2]]
    if position and position[2] is not None:
        around = [node for node in around if span_of(node)[:2] <= (position[0], position[2])] or around
    statement = max(around, key=span_of)
    names = dict(frame.f_globals, **frame.f_locals)
    values = [(span_of(node), or_none(described)(node, names)) for node in expressions_of(statement)]
    return {
        "place": (path, line),
        "statement": span_of(statement),
        "culprit": position and (position[0], position[2], position[1], position[3]),
        "values": [pair for pair in values if pair[1]],
    }


def expressions_of(statement):
    # type: (Any) -> Iterator[Any]
    for child in ast.iter_child_nodes(statement):
        if not isinstance(child, (ast.stmt, ast.ExceptHandler)):
            for node in ast.walk(child):
                if isinstance(node, ast.expr):
                    yield node


def described(node, names):
    # type: (Any, Record) -> Record
    with torch.enable_grad():
        return describe(evaluate(node, names))


def evaluate(node, names):
    # type: (Any, Record) -> Any
    """Raises an error for what cannot be evaluated again."""
    bound = {name.id for name in ast.walk(node) if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)}
    for part in ast.walk(node):
        if type(part).__name__ in NEVER_AGAIN or (isinstance(part, ast.Call) and not is_pure(part, names, bound)):
            raise ValueError
    return eval("(%s)" % vars(ast)["unparse"](node), names)


def is_pure(call, names, bound):
    # type: (Any, Record, set[str]) -> bool
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    if name.endswith("_") or name in IMPURE_NAMES or any(keyword.arg == "out" for keyword in call.keywords):
        return False
    if any(getattr(part, "id", None) in bound for part in ast.walk(call.func)):  # in a comprehension
        return isinstance(call.func, ast.Attribute) and hasattr(torch.Tensor, name)
    function = evaluate(call.func, names)
    owner = getattr(function, "__self__", None)
    if isinstance(owner, (str, bytes, dict)):
        return name in PURE_METHODS.split()
    if name in PURE_BUILTINS.split() and function is getattr(builtins, name):
        return True
    if hasattr(owner, "dtype"):
        return True
    is_function = not isinstance(function, torch.nn.Module) and not isinstance(owner, torch.nn.Module)
    return is_function and (getattr(function, "__module__", None) or "").split(".")[0] in ("torch", "numpy")
