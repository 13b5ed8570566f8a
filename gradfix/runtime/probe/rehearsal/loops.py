"""Ends the long loops over batches, epochs and episodes after a few turns, and lets the script go on.

A loop is cut only if it drives a model from outside, so that those which build data or layers run in full. It then gets
closing turns, in which tests such as `step % 1000 == 0` come true, and in which a `range` gives its last numbers.
"""

import ast
import sys
import time

from .. import MYPY
from ..compiling import call_at, nodes_under, offer, put_before, statement_at

if MYPY:
    from ..hints import Any, Iterator, Record
    from ..layers import LayerHooks
    from ..session import Session

SECONDS = {True: 0.5, False: 1.0}  # from which a loop is long, by whether it trains
WHOLE_FUNCTIONS = ("forward", "backward", "__getitem__", "__next__")


class Turns(object):
    """One run of one loop."""

    def __init__(self, loops, place):
        # type: (Loops, str) -> None
        self.loops = loops
        self.place = place
        self.may_be_cut = not (place in loops.whole or loops.layers.running.depth or loops.session.running.calls)
        self.passes, self.work, self.cuts = loops.session.passes, loops.work(), loops.cut_count
        self.count, self.start = 0, 0.0
        self.closing = None  # type: int | None

    def goes_on(self, left=sys.maxsize):
        # type: (int) -> bool
        """Called before each turn."""
        loops, work = self.loops, self.loops.work()
        if self.closing is None and self.may_be_cut and work != self.work:
            self.count, self.work = self.count + 1, work
            self.start = self.start or time.time()  # the first turn pays for imports and caches
            trains = loops.session.passes > self.passes
            is_long = self.place in loops.cut or time.time() - self.start > SECONDS[trains]
            if self.count >= loops.turns and left > loops.turns and (is_long or loops.cut_count > self.cuts):
                self.closing = loops.turns
                loops.cut_count += 1
                loops.cut[self.place] = {"trains": trains, "is_outer": loops.cut_count > self.cuts + 1}
        if self.closing is not None:
            self.closing -= 1
        return self.closing is None or self.closing >= 0


class Loops(object):
    """The loops in `whole` are never cut. `turns` is how many a loop gets before, and after, it is found to be long."""

    def __init__(self, session, layers, options):
        # type: (Session, LayerHooks, Record) -> None
        self.session = session
        self.layers = layers
        self.root, self.whole, self.turns = options["root"], set(options["whole"]), options["turns"]
        self.cut = session.seen.setdefault("cut_loops", {})
        self.cut_count = 0
        self.running = {}  # type: dict[tuple[int, str], Turns]  # by frame and place
        self.periods = {}  # type: dict[str, Record]
        hooks = (self.shortened, self.on_while, self.while_goes_on, self.is_due)
        self.names = {hook.__name__: offer(hook.__name__, hook) for hook in hooks}

    def work(self):
        # type: () -> int
        return self.session.passes + self.layers.model_calls

    def begin(self, place):
        # type: (str) -> Turns
        """Called by a hook that the loop's own frame called."""
        turns = self.running[id(sys._getframe(2)), place] = Turns(self, place)
        return turns

    def shortened(self, place, iterable):
        # type: (str, Any) -> Any
        if self.layers.running.depth:
            return iterable
        return self.items(self.begin(place), iterable, iter(iterable))

    def items(self, turns, iterable, iterator):
        # type: (Turns, Any, Iterator[Any]) -> Iterator[Any]
        numbers = getattr(iterable, "iterable", iterable) if type(iterable).__name__ == "tqdm" else iterable
        left = len(numbers) if isinstance(numbers, (range, list, tuple)) else sys.maxsize
        try:
            for item in iterator:
                left -= 1
                if turns.closing is not None and isinstance(numbers, range):
                    item = numbers[-1 - min(turns.closing, left)]
                yield item
                if (turns.closing is not None or self.work() != turns.work) and not turns.goes_on(left):
                    return
        finally:
            turns.closing = None

    def on_while(self, place):
        # type: (str) -> None
        self.begin(place)

    def while_goes_on(self, place):
        # type: (str) -> bool
        return self.running[id(sys._getframe(1)), place].goes_on()

    def is_due(self, place, counter, period, remainder):
        # type: (str, Any, Any, Any) -> Any
        """`counter % period == remainder`, which is also true in closing turns until it has been so often enough."""
        is_due = counter % period == remainder
        if type(counter) is not int or self.layers.running.depth:
            return is_due
        record = self.periods.setdefault(place, {"first": counter, "hits": 0})
        if not is_due and record["hits"] < self.turns and counter != record["first"] and self.is_closing():
            is_due = True
        record["hits"] += bool(is_due)
        return is_due

    def is_closing(self):
        # type: () -> bool
        return any(turns.closing is not None and turns.closing >= 0 for turns in list(self.running.values()))

    def change(self, tree, path):
        # type: (Any, str) -> None
        if not path.startswith(self.root):
            return
        nodes = list(nodes_under(tree))
        functions = [node for node in nodes if isinstance(node, ast.FunctionDef) and node.name in WHOLE_FUNCTIONS]
        spared = {id(node) for function in functions for node in ast.walk(function)}

        def place_of(node):
            # type: (Any) -> str
            return "%s:%d" % (path[len(self.root) :], node.lineno)

        def announce(loop):
            # type: (Any) -> Any
            if not isinstance(loop, (ast.For, ast.While)) or id(loop) in spared or not may_drive_a_model(loop):
                return None
            if isinstance(loop, ast.For):
                loop.iter = call_at(loop.iter, self.names["shortened"], place_of(loop), loop.iter)
                return None
            tests = [call_at(loop.test, self.names["while_goes_on"], place_of(loop)), loop.test]
            loop.test = ast.copy_location(ast.BoolOp(ast.And(), tests), loop.test)
            return statement_at(loop, self.names["on_while"], place_of(loop))

        def with_period(test):
            # type: (Any) -> Any
            if isinstance(test, ast.BoolOp):
                test.values = list(map(with_period, test.values))
            elif isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not) and is_remainder(test.operand):
                return call_at(test, self.names["is_due"], place_of(test), *sides(test.operand) + (0,))
            elif isinstance(test, ast.Compare) and is_remainder(test.left) and list(map(type, test.ops)) == [ast.Eq]:
                parts = sides(test.left) + (test.comparators[0],)
                return call_at(test, self.names["is_due"], place_of(test), *parts)
            return test

        put_before(tree, announce)
        for node in (node for node in nodes if id(node) not in spared):
            if isinstance(node, ast.If):
                node.test = with_period(node.test)
            elif isinstance(node, ast.ListComp) and isinstance(node.elt, ast.Call) and not node.generators[0].is_async:
                first = node.generators[0]
                first.iter = call_at(first.iter, self.names["shortened"], place_of(node), first.iter)


def sides(operation):
    # type: (Any) -> tuple[Any, ...]
    return operation.left, operation.right


def is_remainder(node):
    # type: (Any) -> bool
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod)


def may_drive_a_model(loop):
    # type: (Any) -> bool
    """A loop that yields only feeds the one that does."""
    kinds = {type(node).__name__ for statement in loop.body for node in ast.walk(statement)}
    return "Call" in kinds and not kinds & {"Yield", "YieldFrom", "Await"}
