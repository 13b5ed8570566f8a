"""GF247."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import (
    Callee,
    age_before,
    function_calls,
    is_fallback,
    is_old,
    may_be_receiver,
    method_calls_on,
    receiver_classes,
    short_name,
    spelled_names,
)
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Project, argument, has_unpacking, keyword, last_name, per_round, walk
from gradfix.codemods.libraries.changes import SignatureChange, changed_methods, signature_change
from gradfix.codemods.libraries.forms import for_receiver, rewritten
from gradfix.codemods.libraries.tables.keywords import EXACT_ONLY_FOR, KEYWORDS, OLD_DEFAULTS
from gradfix.codemods.libraries.tables.rewritten import OLD_CALLS
from gradfix.codemods.libraries.yaml_files import dump_of_objects
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.code import Operand, rename
from gradfix.rewrite.lists import add_arguments, arguments_of, named, remove_arguments, set_arguments, verbatim
from gradfix.rewrite.renames import spelled

_METHODS = [name for name in KEYWORDS if name.split(".")[-2][0].isupper()]
_FRAME, _SERIES = "pandas.DataFrame", "pandas.Series"
# All that a column accepted at the position where a frame takes labels.
_FIRST_OF_A_COLUMN = {"sort_values": (0, "index"), "drop_duplicates": ("first", "last", False)}
# The first PyTorch that is younger than the measured signatures.
_AFTER_MEASURED = (1, 1)
# GF245 and GF250 add what these now require.
_OF_OTHER_RULES = ("torch.nn.modules.conv.",)
# The measured signatures are those of a metaclass, and of a function that serves as a method.
_MISMEASURED = ("enum.", "matplotlib.axes.Axes.table")


@rule("GF247", "renamed-keyword")
def renamed_keyword(module: Module) -> Iterator[Diagnostic]:
    """A library's function or method is given arguments that it no longer accepts.

    The comparison behind GF280 also holds signatures, and this rule reports every call that one of them breaks:

    | change | fix |
    | --- | --- |
    | a keyword was renamed, as `range` in `save_image` and `convert` in attrs | the new name |
    | a keyword was removed | dropped if it changed no result, as `verbose` of a scheduler; otherwise reported |
    | a parameter moved, or became keyword-only | it is passed by its keyword |
    | a parameter became required | the old default, as `Loader` in `yaml.load`; otherwise reported |

    A position that now means another parameter is reported only in code from before PyTorch 1.1, and its fix is safe
    only if that age is stated. An argument that bears the name of another parameter shows a call for some other
    release, and is only reported. A method is checked where the class of its receiver is seen; a part of a data
    frame that may be a frame or a column is fixed only if both refuse the call. A YAML file that the project
    fills with objects is only reported, since the old default no longer reads those.

    Before:

    ```python
    import pandas as pd
    from torchvision.utils import save_image

    save_image(samples, "samples.png", normalize=True, range=(-1, 1))
    table = pd.read_csv("labels.txt", " ")
    ```

    After:

    ```python
    import pandas as pd
    from torchvision.utils import save_image

    save_image(samples, "samples.png", normalize=True, value_range=(-1, 1))
    table = pd.read_csv("labels.txt", sep=" ")
    ```
    """
    names = {short_name(name) for name in spelled_names(module)}
    changed = {name for name in names if name in KEYWORDS or signature_change(name)}
    calls = dict(function_calls(module, changed)) | dict(_changed_method_calls(module))
    for call, callee in calls.items():
        if not callee.name.startswith(_OF_OTHER_RULES + _MISMEASURED):
            change = signature_change(callee.name) or SignatureChange()
            yield from _lost_keywords(module, call, callee, change)
            yield from _moved_positions(module, call, callee, change)
            yield from _missing_arguments(module, call, callee, change)
    for call, callee in (*function_calls(module, OLD_CALLS), *method_calls_on(module, OLD_CALLS)):
        receiver = None if qualified_name(module, call.func) else getattr(call.func, "value", None)
        if last_name(call.func) == _last(callee) and (
            edits := rewritten(module, OLD_CALLS[callee.name], call, receiver)
        ):
            yield Diagnostic(call, f"`{_last(callee)}` no longer takes `{call.keywords[0].arg}`.", Fix.safe(edits))


def _last(callee: Callee) -> str:
    return callee.name.rpartition(".")[2]


def _changed_method_calls(module: Module) -> Iterator[tuple[ast.Call, Callee]]:
    """Asking for a receiver's class is dear, so it is done only for a call that some class would refuse."""
    yield from method_calls_on(module, _METHODS)
    for library in sorted(name for name in spelled_names(module) if "." not in name):
        methods = changed_methods(library)
        for call in module.calls(*methods):
            if not isinstance(member := call.func, ast.Attribute):
                continue
            changes = _possible_changes(module.project, library, member.attr)
            if not any(_may_break(call, change) for change in changes):
                continue
            if qualified_name(module, member) or is_fallback(module, call):
                continue
            classes = receiver_classes(module, member)
            if _SERIES in classes and not _fits_a_column(call):
                classes |= {_FRAME}
            names = sorted(f"{cls}.{member.attr}" for cls in classes)
            # The receiver may be of any of these classes, so they must all refuse the call, and read it alike.
            readings = {_reading(call, signature_change(name)) for name in names}
            if len(readings) == 1 and None not in readings:
                yield call, Callee(names[-1])


def _fits_a_column(call: ast.Call) -> bool:
    """`frame["a"]` is a frame if the labels have levels, and then a first argument may name its columns."""
    values = _FIRST_OF_A_COLUMN.get(last_name(call.func) or "")
    return not values or not call.args or getattr(call.args[0], "value", None) in values


def _reading(call: ast.Call, change: SignatureChange | None) -> tuple[str, ...] | None:
    """The old names of the call's positions that have moved; None if the call still works."""
    if not change or not _may_break(call, change):
        return None
    return tuple(change.moved[: max(len(call.args) - change.kept, 0)])


@per_round()
def _possible_changes(project: Project, library: str, method: str) -> list[SignatureChange]:
    classes = [cls for cls in changed_methods(library)[method] if may_be_receiver(project, cls)]
    return [change for cls in classes if (change := signature_change(f"{cls}.{method}"))]


def _may_break(call: ast.Call, change: SignatureChange) -> bool:
    is_lost = any(given.arg in change.lost or given.arg in change.renamed for given in call.keywords)
    return is_lost or bool(change.moved and len(call.args) > change.kept) or bool(_missing(call, change, 0))


def _lost_keywords(module: Module, call: ast.Call, callee: Callee, change: SignatureChange) -> Iterator[Diagnostic]:
    known = {**change.renamed, **KEYWORDS.get(callee.name, {})}
    for given in call.keywords:
        if given.arg is None or (given.arg not in known and given.arg not in change.lost):
            continue
        new, problem = known.get(given.arg), f"`{_last(callee)}` no longer takes `{given.arg}`"
        if isinstance(new, dict):
            text = new.get(given.value.value) if isinstance(given.value, ast.Constant) else None
            if text and not keyword(call, text.partition("=")[0]):
                items = [verbatim(text) if item is given else item for item in arguments_of(call)]
                yield Diagnostic(given, f"{problem}; use `{text}`.", Fix.safe(set_arguments(module, call, items)))
                continue
            new = "" if text == "" else None
        if new == "":
            yield Diagnostic(given, f"{problem}; drop it.", _drop(module, call, given))
        elif not new:
            yield Diagnostic(given, f"{problem}.")
        elif not keyword(call, new):
            is_exact = module.source(given.value).startswith(EXACT_ONLY_FOR.get(given.arg, ""))
            fix = (Fix.safe if is_exact else Fix.unsafe)(rename(module, given, new))
            yield Diagnostic(given, f"{problem}; use `{new}`.", fix)


def _drop(module: Module, call: ast.Call, given: ast.keyword) -> Fix:
    may_have_effects = any(isinstance(node, ast.Call | ast.NamedExpr) for node in walk(given))
    return (Fix.unsafe if may_have_effects else Fix.safe)(remove_arguments(module, call, given))


def _moved_positions(module: Module, call: ast.Call, callee: Callee, change: SignatureChange) -> Iterator[Diagnostic]:
    given = call.args[callee.explicit_self :]
    late = given[change.kept :]
    if not change.moved or not late or len(late) > len(change.moved):
        return
    if any(isinstance(item, ast.Starred) for item in given):
        return
    is_refused = len(given) > change.most
    age = age_before(module, _AFTER_MEASURED)
    names = dict(zip(late, change.moved, strict=False))
    if not (is_refused or age) or any(keyword(call, name) for name in names.values()):
        return
    items: list[Operand] = [named(module, names[item], item) if item in names else item for item in call.args]
    # Where positions have shifted, the call may be for a release between the two that were measured.
    is_safe = (is_refused and (change.most <= change.kept or is_old(module))) or (age and age.is_stated)
    fix = (Fix.safe if is_safe else Fix.unsafe)(set_arguments(module, call, [*items, *call.keywords]))
    is_lost = any(name in change.lost and name not in KEYWORDS.get(callee.name, {}) for name in names.values())
    if is_lost or any(last_name(item) in set(change.moved) - {name} for item, name in names.items()):
        fix = MANUAL
    fix = for_receiver(module, call.func, fix)
    yield Diagnostic(late[0], f"`{_last(callee)}` no longer takes `{change.moved[0]}` at this position.", fix)


def _missing(call: ast.Call, change: SignatureChange, skipped: int) -> list[str]:
    required = () if has_unpacking(call) else change.required
    return [name for position, name in required if not argument(call, position + skipped, name)]


def _missing_arguments(module: Module, call: ast.Call, callee: Callee, change: SignatureChange) -> Iterator[Diagnostic]:
    for name in _missing(call, change, callee.explicit_self):
        old, message = OLD_DEFAULTS.get((callee.name, name)), f"`{_last(callee)}` now requires `{name}`."
        if old == "yaml.FullLoader" and (dump := dump_of_objects(module, call)):
            old = None
            message += f" Only `UnsafeLoader`, which lets the file run any code, reads the objects of {dump.where}."
        edits = add_arguments(module, call, named(module, name, spelled(module, old, call))) if old else []
        yield Diagnostic(call, message, Fix.safe(edits) if edits else MANUAL)
