"""Where facts from a run enter the analysis, and where it notes what it would like a run to tell."""

import ast

from gradfix.analysis.syntax import Module, Project, per_run
from gradfix.analysis.values import model
from gradfix.analysis.values.expressions import evaluate
from gradfix.analysis.values.model import Kind, Value, Values, one_of
from gradfix.analysis.values.solver import Solver, Witness
from gradfix.analysis.values.tables import DTYPE_NAMES
from gradfix.model import Expression, Seen

_ASKABLE = ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.BinOp | ast.UnaryOp | ast.Compare | ast.arg
_PLAIN = {
    "bool": model.BOOLEAN,
    # An option or a helper's argument may be an integer in one run and a float in the next.
    "int": model.NUMBER,
    "float": model.REAL,
    "str": model.STRING,
    "none": model.NONE,
    "shape": model.SHAPE,
    "mapping": Value(Kind.MAPPING),
    "bytes": model.OTHER,
    "set": model.SET,
}


def expression_at(module: Module, node: ast.AST) -> Expression:
    line = module.project.draft(module.path).place_on_disk(module.span(node).start).line
    return Expression(module.path, line, getattr(module.function_of(node), "name", ""), module.source(node))


@per_run
def questions_of(project: Project) -> set[Expression]:
    """The expressions whose values the rules have asked for."""
    return set()


def ask(module: Module, node: ast.AST) -> bool:
    """Note the question for the next run. True if an earlier one has answered it."""
    if module.project.settings.guidance.observed is None or not _can_be_watched(module, node):
        return False
    questions_of(module.project).add(expression_at(module, node))
    return bool(_observed(module, node))


def evaluate_with_observations(solver: Solver, module: Module, node: ast.AST) -> Values:
    """What a run saw makes the source's answer precise. What the source shows besides stays: it may not have run."""
    seen = _observed(module, node)
    if not seen:
        return evaluate(solver, module, node)
    if isinstance(solver, Witness):
        return one_of(seen)
    written = evaluate(solver, module, node).each
    # The source knows more of a container than a run tells: where its items are made.
    kept = [value for value in written if _has_contents(value) or not any(_allows(value, fact) for fact in seen)]
    is_told = [any(_allows(value, fact) or _allows(fact, value) for value in kept) for fact in seen]
    return one_of([*kept, *(fact for fact, told in zip(seen, is_told, strict=True) if not told)])


def observed_forms(module: Module, node: ast.AST) -> frozenset[Seen]:
    """All that runs have seen the expression to be. The next one watches it too."""
    ask(module, node)
    observed = module.project.settings.guidance.observed
    return observed.get(expression_at(module, node), frozenset()) if observed else frozenset()


def observed_classes(module: Module, member: ast.Attribute) -> frozenset[str]:
    """The classes that a member's receiver had in a run, unless the member was seen to work."""
    forms = observed_forms(module, member.value)
    if observed_forms(module, module.call_of(member) or member):
        return frozenset()
    return frozenset.intersection(*[frozenset(seen.classes) for seen in forms] or [frozenset()])


def _value_seen(seen: Seen) -> Value:
    if seen.kind in ("tensor", "array"):
        is_single = bool(seen.shape) and set(seen.shape) == {1}
        return Value(Kind(seen.kind), DTYPE_NAMES.get(seen.dtype), len(seen.shape), is_single)
    if seen.kind == "sequence":
        parts = list(map(_value_seen, seen.parts))
        return model.sequence(*parts[:1] if len(set(parts)) == 1 else parts if seen.type == "tuple" else ())
    if seen.type == "_io.TextIOWrapper":
        return model.TEXT_FILE
    return model.PANDAS if seen.type.startswith("pandas.") else _PLAIN.get(seen.kind, model.UNKNOWN)


def _can_be_watched(module: Module, node: ast.AST) -> bool:
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load) or isinstance(module.parent(node), ast.AugAssign)
    return isinstance(node, _ASKABLE) and is_read


def _observed(module: Module, node: ast.AST) -> list[Value]:
    observed = module.project.settings.guidance.observed
    if not observed or not _can_be_watched(module, node) or module.source(node) not in _observed_texts(module.project):
        return []
    values = list(map(_value_seen, observed.get(expression_at(module, node), ())))
    # The target of `x += y` was seen before the update, which only an array's type outlasts.
    is_updated = isinstance(getattr(node, "ctx", None), ast.Store)
    if model.UNKNOWN in values or (is_updated and any(value.rank is None for value in values)):
        return []
    return values


@per_run
def _observed_texts(project: Project) -> set[str]:
    return {expression.text for expression in project.settings.guidance.observed or ()}


def _has_contents(value: Value) -> bool:
    return value.kind is not Kind.UNKNOWN and bool(value.origin or value.parts)


def _allows(written: Value, fact: Value) -> bool:
    is_same_kind = written.kind in (Kind.UNKNOWN, fact.kind)
    # The source only guesses at the width of a float.
    is_same_type = written.dtype in (None, fact.dtype) or bool(
        written.dtype and fact.dtype and written.dtype.is_floating and fact.dtype.is_floating
    )
    return is_same_kind and is_same_type and written.rank in (None, fact.rank)
