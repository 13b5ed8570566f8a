"""Wraps the expressions that the analysis asks about in a call that notes their values and returns them."""

import ast
import copy

from .. import MYPY
from ..compiling import call_at, nodes_under, offer, put_before, span_of, statement_at
from ..patching import or_none
from ..pytorch import torch
from .descriptions import describe

if MYPY:
    from ..hints import Any, Record
    from ..session import Session

MOST_LOOKS = 2000  # at one expression, or a tenth of that if it is no tensor. Later, only a new type gets one
MOST_FORMS = 12


class Questions(object):
    """`asked` has, by file, the number and the span of each expression."""

    def __init__(self, session, asked):
        # type: (Session, dict[str, list[list[int]]]) -> None
        self.asked = asked
        self.answers = session.seen.setdefault("answers", {})
        self.name = offer("seen", self.on_value)
        self.sorts = set()  # type: set[tuple[Any, ...]]
        self.describe = or_none(describe)

    def on_value(self, number, value):
        # type: (int, Any) -> Any
        answer = self.answers.get(number) or self.answers.setdefault(number, {"looks": 0, "forms": []})
        sort = number, type(value), value.dtype if type(value) is torch.Tensor else None
        if answer["looks"] < MOST_LOOKS or sort not in self.sorts:
            self.sorts.add(sort)
            answer["last"] = described = self.describe(value) or {"kind": "other", "type": ""}
            answer["looks"] += 1 if described["kind"] == "tensor" else 10
            form = form_of(described)
            if form not in answer["forms"] and len(answer["forms"]) < MOST_FORMS:
                answer["forms"].append(form)
        return value

    def change(self, tree, path):
        # type: (Any, str) -> None
        numbers = {tuple(question[1:]): question[0] for question in self.asked.get(path, ())}
        if not numbers:
            return

        def wrapped(node):
            # type: (Any) -> Any
            is_read = isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
            number = numbers.get(span_of(node)) if is_read and not hasattr(node, "is_ours") else None
            return node if number is None else call_at(node, self.name, number, node)

        def announce(statement):
            # type: (Any) -> Any
            """The target of `x /= n` cannot be wrapped, so it is read once more."""
            target = statement.target if isinstance(statement, ast.AugAssign) else None  # type: Any
            if span_of(target) not in numbers or any(isinstance(node, ast.Call) for node in ast.walk(target)):
                return None
            read = copy.deepcopy(target)
            read.ctx = ast.Load()
            return statement_at(statement, self.name, numbers[span_of(target)], read)

        patterns = {id(part) for node in ast.walk(tree) if hasattr(node, "pattern") for part in ast.walk(node.pattern)}
        originals = [node for node in nodes_under(tree) if id(node) not in patterns]
        put_before(tree, announce)
        for function in (node for node in originals if isinstance(node, ast.FunctionDef)):
            for parameter in (parameter for parameter in function.args.args if span_of(parameter) in numbers):
                read = ast.copy_location(ast.Name(parameter.arg, ast.Load()), parameter)
                start = ast.get_docstring(function) is not None
                function.body.insert(start, statement_at(parameter, self.name, numbers[span_of(parameter)], read))
        for node in originals:
            for field, held in ast.iter_fields(node) if not isinstance(node, ast.JoinedStr) else ():
                setattr(node, field, list(map(wrapped, held)) if isinstance(held, list) else wrapped(held))


def form_of(described):
    # type: (Record) -> Record
    """Of the sizes, it keeps only whether they are 1."""
    form = dict(described)
    if "shape" in form:
        form["shape"] = [1 if set(form["shape"]) == {1} else -1] * len(form["shape"])
    if "parts" in form:
        form["parts"] = list(map(form_of, form["parts"]))
    return form
