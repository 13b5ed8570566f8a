"""GF305."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from gradfix.analysis.age import (
    handles_both,
    is_as_written,
    is_old,
    ran_on_python2,
    shows_python2,
    shows_python3,
    surely_reaches,
)
from gradfix.analysis.graph import Place, destinations, follow, later_places, origins, reads_of
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Comprehension,
    Module,
    Site,
    assignment_targets,
    integer,
    is_none,
    last_name,
    same_code,
    visible_bindings,
    walk,
)
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.python._iteration import Lazy, is_consumed, list_use
from gradfix.codemods.python._receivers import has_own_method, is_advanced, is_from_pandas
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import replace, string
from gradfix.rewrite.renames import spelled

_BUILTINS = {"map": Lazy.ITERATOR, "filter": Lazy.ITERATOR, "zip": Lazy.ITERATOR, "range": Lazy.RANGE}
_VIEWS = ("keys", "values", "items")
_RESIZING = ("pop", "popitem", "setdefault", "update", "append", "extend", "insert", "remove")
_DRAINS = ("list", "tuple", "set", "dict", "sorted", "sum", "min", "max")
_NEVER_RUNS = "it is called for its effects and would never run"
_USED_TWICE = "its result is used more than once"


@rule("GF305", "lazy-result", triggers=(*_BUILTINS, *_VIEWS))
def lazy_result(module: Module) -> Iterator[Diagnostic]:
    """The result of `map`, `filter`, `zip`, `range` or `dict.keys` is used as a list, which it no longer is.

    It is wrapped in `list` if it is indexed, measured, added, shuffled, changed, or made into an array or a tensor,
    also after it was stored, returned or passed on. `dict.values` and `dict.items` are treated like `dict.keys`.

    In a project whose source shows Python 2, the faults that raise no error are repaired too: an iterator that is
    empty the second time it is used, a `map` that is called for its side effects and never runs, and a dictionary that
    changes while its keys are walked. In code that may run today these are unsafe fixes, and so is one for a
    use that the result may never reach. A result that is only run through once is left alone.

    Before:

    ```python
    import random

    sizes = map(int, "3 5 7".split())
    order = range(len(sizes))
    random.shuffle(order)
    ```

    After:

    ```python
    import random

    sizes = list(map(int, "3 5 7".split()))
    order = list(range(len(sizes)))
    random.shuffle(order)
    ```
    """
    for call in module.calls(*_BUILTINS, *_VIEWS):
        name = last_name(call.func) or ""
        if name == "map" and call.args and is_none(call.args[0]) and _laziness(module, call):
            yield Diagnostic(call, "`map(None, ...)` fails in Python 3; use `itertools.zip_longest`.")
        elif is_consumed(module, call):
            if _changes_while_walked(module, call) and (name not in _VIEWS or _is_dict(module, call)):
                is_safe = ran_on_python2(module) or (name in _VIEWS and is_old(module))
                yield _as_list(module, call, "what it walks through changes during the loop", is_safe)
        elif (lazy := _laziness(module, call)) and (need := _need_for_list(module, call, lazy)):
            is_meant = lazy is not Lazy.VIEW or _is_dict(module, call)
            if is_meant and not handles_both(module, call):
                yield _as_list(module, call, *need)
        elif lazy is Lazy.ITERATOR and not shows_python3(module) and (reason := _likely_slip(module, call)):
            yield _as_list(module, call, reason, is_safe=False)


def _as_list(module: Module, call: ast.Call, reason: str, is_safe: bool) -> Diagnostic:
    name, fix = last_name(call.func), Fix.safe if is_safe else Fix.unsafe
    if name == "filter" and len(call.args) == 2 and _is_text(module, call):
        edits = replace(module, call, "{}.join({})", string(module, "", call), call)
        return Diagnostic(call, "`filter` no longer gives a string for a string.", fix(edits))
    edits = replace(module, call, "{}({})", spelled(module, "list", call), call)
    return Diagnostic(call, f"`{name}` gives no list in Python 3, but {reason}.", fix(edits))


def _is_text(module: Module, call: ast.Call) -> bool:
    is_character_test = isinstance(test := call.args[0], ast.Attribute) and last_name(test.value) == "str"
    sequence = values_of(module, call.args[1])
    return sequence.certainly(Kind.STRING) or (is_character_test and not sequence.seen_as(Kind.SEQUENCE))


def _laziness(module: Module, call: ast.Call) -> Lazy | None:
    func = call.func
    if isinstance(func, ast.Attribute):
        return Lazy.VIEW if func.attr in _VIEWS and not call.args and not call.keywords else None
    name = last_name(func) or ""
    is_builtin = not visible_bindings(module, name, call) and qualified_name(module, func) == f"builtins.{name}"
    return _BUILTINS.get(name) if is_builtin else None


def _is_dict(module: Module, call: ast.Call) -> bool:
    """A sparse tensor has `values` too, a data frame has `keys`, and any class may."""
    method = call.func
    assert isinstance(method, ast.Attribute)
    if shows_python3(module) and not shows_python2(module):
        return all(_makes_dict(source.node) for source in origins(Site(module, method.value)) or [Site(module, call)])
    values = values_of(module, method.value)
    if not values.certainly(Kind.MAPPING):
        if values.seen_as(Kind.TENSOR) or (method.attr == "values" and not shows_python2(module)):
            return False
        if is_from_pandas(module, method.value):
            return False
    return not has_own_method(module, method.value, method.attr)


def _makes_dict(node: ast.AST) -> bool:
    is_constructed = isinstance(node, ast.Call) and last_name(node.func) in ("dict", "OrderedDict", "defaultdict")
    return is_constructed or isinstance(node, ast.Dict | ast.DictComp)


def _changes_while_walked(module: Module, call: ast.Call) -> bool:
    """Whether a loop over the result adds to, or takes from, what the result is made of."""
    loop = module.parent(call)
    if not isinstance(loop, ast.For) or last_name(call.func) == "range" or not shows_python2(module):
        return False
    is_view = isinstance(call.func, ast.Attribute)
    sources = [call.func.value] if isinstance(call.func, ast.Attribute) else call.args
    key = loop.target.elts[0] if isinstance(loop.target, ast.Tuple) else loop.target
    for node in (node for statement in loop.body for node in walk(statement)):
        if isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load):
            changes = isinstance(node.ctx, ast.Del) or not (is_view and same_code(node.slice, key))
        else:
            changes = isinstance(node, ast.Attribute) and node.attr in _RESIZING
        if (
            changes
            and isinstance(node, ast.Subscript | ast.Attribute)
            and any(same_code(node.value, source) for source in sources)
        ):
            return bool(_laziness(module, call)) and _was_list(module, call)
    return False


def _was_list(module: Module, call: ast.Call) -> bool:
    """Whether the call gave a list. It did not if another fix made it out of `izip` or `iteritems`."""
    document, name = module.project.draft(module.path).document, last_name(call.func)
    assert document
    before_aliases = document.text.split(f"i{name} as {name}")[:-1]
    return is_as_written(module, call.func) and all("#" in text.rpartition("\n")[2] for text in before_aliases)


def _need_for_list(module: Module, call: ast.Call, lazy: Lazy) -> tuple[str, bool] | None:
    """Why a list is needed, and whether making one is safe."""
    source, is_python2 = Site(module, call), shows_python2(module)
    uses = _uses(source, across_calls=is_python2 or not shows_python3(module))
    needs = {use: need for use in uses if (need := list_use(*use, lazy))}
    failing = next((use for use in needs if _fails_at(use, source, needs[use])), None)
    if failing:
        # A list would fail where the code of today advances the iterator.
        return f"its result is {needs[failing]}", not any(is_advanced(*use) for use in uses)
    reasons = [f"its result is {need}" for use, need in needs.items() if is_python2 or _is_reached(use, source)]
    reason = next(iter(reasons), None) or (is_python2 and _was_list(module, call) and _silent_need(source, lazy, uses))
    return (reason, ran_on_python2(module) or (bool(reasons) and is_old(module))) if reason else None


def _fails_at(use: Site, source: Site, need: str) -> bool:
    """Whether the program is sure to raise there. A comparison runs, and another class's `keys` may give anything."""
    assert isinstance(source.node, ast.Call)
    if isinstance(method := source.node.func, ast.Attribute):
        is_harmless = (
            need.startswith("passed") or integer(getattr(use.module.parent(use.node), "slice", None)) is not None
        )
        if not is_harmless and not values_of(source.module, method.value).certainly(Kind.MAPPING):
            return False
    is_alone = origins(use, True) == (source,) if shows_python3(source.module) else len(origins(use)) == 1
    return is_alone and not need.startswith("compared") and surely_reaches(source, use)


def _silent_need(source: Site, lazy: Lazy, uses: list[Site]) -> str | None:
    module, call = source
    assert isinstance(call, ast.Call)
    if lazy is Lazy.ITERATOR:
        return _need_to_last(module, call, uses)
    if lazy is Lazy.VIEW and any(isinstance(target, ast.Attribute) for target in assignment_targets(module, call)):
        return "its result is kept as an attribute"
    return "its result is handed on as a list" if any(_leaves_sight(*use) for use in uses) else None


def _uses(start: Site, across_calls: bool) -> list[Site]:
    def step(use: Site) -> list[Site]:
        module, node = use
        parent = module.parent(node)
        passed = later_places(Place(*use)) if across_calls and module.call_taking(node) else []
        reached = [
            place.site
            for place in passed
            if isinstance(place, Place) and isinstance(place.node, ast.arg) and not place.slots
        ]
        later = [read for parameter in reached for read in reads_of(parameter) or ()]
        # A slice of a range is a range.
        if isinstance(parent, ast.Subscript) and isinstance(parent.slice, ast.Slice) and parent.value is node:
            later.append(Site(module, parent))
        return [place for read in later for place in destinations(read, across_calls)]

    return list(follow(destinations(start, across_calls), step).steps)


def _is_reached(use: Site, source: Site) -> bool:
    """Whether the value is sure to get to the use. Other values of the same variable may be the ones that do."""
    if origins(use, True) == (source,):
        return True
    return not shows_python3(source.module) and not _is_conditional(*use, source.node)


def _is_conditional(module: Module, use: ast.AST, call: ast.AST) -> bool:
    """Whether a use may be one that this value never reaches, as behind `isinstance`."""
    branches = [
        above for above in module.ancestors(use) if isinstance(above, ast.If | ast.IfExp | ast.Try | ast.BoolOp)
    ]
    return any(call not in module.parents or not module.contains(above, call) for above in branches)


def _leaves_sight(module: Module, node: ast.AST) -> bool:
    parent = module.parent(node)
    if isinstance(parent, ast.Return):
        return getattr(module.function_of(node), "name", "") not in (*_VIEWS, "__iter__")
    if isinstance(parent, ast.Call):
        return last_name(parent.func) in ("isinstance", "type", "append")
    is_index = isinstance(module.parent(parent), ast.Subscript)
    return isinstance(parent, ast.Dict | ast.List | ast.ListComp | ast.Tuple | ast.Assign) and not is_index


def _need_to_last(module: Module, call: ast.Call, uses: list[Site]) -> str | None:
    """Why an iterator, which runs late and only once, would not do what the list did."""
    if any(is_advanced(where, node) for where, node in uses):
        return None
    if isinstance(module.parent(call), ast.Expr) or not uses:
        return _NEVER_RUNS
    if len(uses) > 1:
        return _USED_TWICE
    where, node = uses[0]
    if not is_consumed(where, node):
        return "its result is used as one"
    return None if where is module and _runs_at_once(module, call, node) else "its result is used later or repeatedly"


def _runs_at_once(module: Module, call: ast.Call, use: ast.AST) -> bool:
    """Whether `use` runs once, in the next statement, before anything that the iterator reads can change."""
    made, used = module.statement_of(call), module.statement_of(use)
    return (made, used) in pairwise(module.block_of(made)) and not _repeats(module, use, call)


def _likely_slip(module: Module, call: ast.Call) -> str | None:
    """What no Python 3 code means to do. Without a sign of Python 2, the program may still have run that way."""
    if isinstance(module.parent(call), ast.Expr):
        return None if module.enclosing(call, ast.With) or module.enclosing(call, ast.Try) else _NEVER_RUNS
    uses = [node for where, node in destinations(Site(module, call)) if where is module]
    drained = [use for use in uses if last_name(getattr(module.parent(use), "func", call)) in _DRAINS]
    return _USED_TWICE if sum(not _is_conditional(module, use, call) for use in drained) > 1 else None


def _repeats(module: Module, use: ast.AST, call: ast.Call) -> bool:
    """Whether `use` is in a loop that `call` is outside of."""
    for above in module.ancestors(use):
        if module.contains(above, call):
            return False
        first = above.generators[0] if isinstance(above, Comprehension) else above
        is_loop = isinstance(above, ast.For | ast.While | ast.Lambda | Comprehension)
        if is_loop and not module.contains(getattr(first, "iter", call), use):
            return True
    return False
