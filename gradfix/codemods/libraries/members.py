"""GF281."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import (
    imported_names,
    is_defined_in_project,
    is_fallback,
    is_old,
    library_classes,
    may_be_receiver,
    receiver_classes,
    spelled_names,
)
from gradfix.analysis.graph import classes_of
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Project, Site, argument, has_unpacking, per_round
from gradfix.analysis.torch_ops import words
from gradfix.analysis.values import PANDAS, Kind, values_of
from gradfix.codemods._spelling import is_in_code
from gradfix.codemods.libraries.changes import has_lost_member, lost_members
from gradfix.codemods.libraries.forms import for_receiver, rewritten
from gradfix.codemods.libraries.tables.advice import GONE_FROM_TENSOR, GONE_MEMBERS
from gradfix.codemods.libraries.tables.rewritten import LINEAR_ALGEBRA, MEMBERS, Member
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.code import Operand, rename, replace, string
from gradfix.rewrite.imports import spell

_OF_OTHER_RULES = {*LINEAR_ALGEBRA, *GONE_FROM_TENSOR, *words("iteritems next has_key volatile tostring")}


@rule("GF281", "removed-member")
def removed_member(module: Module) -> Iterator[Diagnostic]:
    """A method or attribute that a library's class has lost.

    The comparison behind GF280 also holds the members of each class. One is reported where the receiver is seen to be
    of that class, or where no other class is likely to have it, as with `tostring_rgb`. Exact replacements are
    fixed, among them a tensor's `creator`, `TensorDataset.data_tensor`, h5py's `value`, pandas' `as_matrix`, a font's
    `getsize` and an XML element's `getchildren`.

    A member that the project itself defines, or tests for with `hasattr`, is left alone. In code that shows no age, the
    fix is unsafe if the receiver may also be something else.

    Before:

    ```python
    import h5py

    with h5py.File("features.h5", "r") as file:
        features = file["train"].value
    ```

    After:

    ```python
    import h5py

    with h5py.File("features.h5", "r") as file:
        features = file["train"][()]
    ```
    """
    libraries = {name for name in spelled_names(module) if "." not in name}
    present = {node.attr for node in module.nodes(ast.Attribute)}
    measured = {
        name
        for losers in map(lost_members, libraries)
        for name in (present & losers.keys()) - _OF_OTHER_RULES
        if any(may_be_receiver(module.project, cls) for cls in losers[name])
    }
    listed = {name for name in present & MEMBERS.keys() if _is_in_use(module, MEMBERS[name], libraries)}
    for node in module.attributes(*sorted(measured | listed)):
        if isinstance(node.ctx, ast.Load) and (owner := _loser(module, node, node.attr in measured)):
            advice = f"; {GONE_MEMBERS[node.attr]}" if node.attr in GONE_MEMBERS else ""
            fix = for_receiver(module, node, _fix(module, node, owner))
            yield Diagnostic(node, f"`{owner}{node.attr}` was removed{advice}.", fix)
    # Code that knows both names is written for either release.
    is_old_only = "creator" in module.text and not _spells(module, "grad_fn")
    for call in module.calls("getattr", "hasattr") if is_old_only else ():
        variable, name = argument(call, 0), argument(call, 1)
        if variable and name and getattr(name, "value", None) == "creator" and _is_variable(module, variable):
            edits = replace(module, name, "{}", string(module, "grad_fn", name))
            # The failed test keeps today's run away from a walk of the graph that would raise.
            fix = Fix.unsafe(edits) if "previous_functions" in present else Fix.safe(edits)
            yield Diagnostic(name, "`Tensor.creator` is now `grad_fn`, so this finds nothing.", fix)


def _is_variable(module: Module, node: ast.expr) -> bool:
    values = values_of(module, node).without(Kind.NONE, Kind.SEQUENCE)
    is_open = values.certainly(Kind.TENSOR, Kind.UNKNOWN) and "torch" in spelled_names(module) and is_old(module)
    return (values.certainly(Kind.TENSOR) or is_open) and not is_defined_in_project(module, "creator")


def _is_in_use(module: Module, row: Member, libraries: set[str]) -> bool:
    is_imported = any(cls.partition(".")[0] in libraries for cls in row.classes)
    return is_imported or _has_sign(module.project, row.sign)


@per_round()
def _has_sign(project: Project, sign: str) -> bool:
    return any(_spells(module, sign) for module in map(project.module, project.mentioning(sign)) if module)


def _spells(module: Module, word: str) -> bool:
    """Whether the word is a name, a part of an import or a whole string in the file."""
    is_imported = any(word in name.split(".") for name in imported_names(module).values())
    return is_imported or is_in_code(module, word)


def _loser(module: Module, node: ast.Attribute, is_measured: bool) -> str:
    """The start of the member's name in a message, as in `Dataset.`; empty if the member is not a lost one."""
    row, is_called = MEMBERS.get(node.attr), bool(module.call_of(node) or qualified_name(module, node.value))
    if row and row.is_method and not is_called and not is_measured:
        return ""
    if node.attr == "append" and isinstance(module.parent(module.parent(node)), ast.Expr):
        return ""  # the lost ones returned the result
    classes = sorted(receiver_classes(module, node))
    lost = [cls for cls in classes if (row and cls in row.classes) or has_lost_member(cls, node.attr, is_called)]
    if not lost and not (row and not classes and _goes_without_receiver(module, node, row)):
        return ""
    if _is_provided_for(module, node, is_sure=lost == classes != []):
        return ""
    return f"{[*lost, *(row.classes if row else ()), 'Function'][0].rpartition('.')[2]}."


def _goes_without_receiver(module: Module, node: ast.Attribute, row: Member) -> bool:
    if qualified_name(module, node.value) or classes_of(Site(module, node.value)):
        return False
    if node.attr == "creator" and _is_variable(module, node.value):
        return True
    values = values_of(module, node.value)
    # A row without a replacement may be of a name that lists have too.
    if "pandas.DataFrame" in row.classes and row.new and PANDAS in values.each:
        return True
    is_in_lxml = row.sign == "xml" and "lxml" in spelled_names(module)
    is_open = values.certainly(Kind.UNKNOWN, Kind.TENSOR, Kind.NONE) and not is_in_lxml
    return is_open and _has_sign(module.project, row.sign)


def _is_provided_for(module: Module, node: ast.Attribute, is_sure: bool) -> bool:
    tested = [getattr(argument(call, 1), "value", None) for call in module.calls("hasattr")]
    # A walk of the graph that tests for `previous_functions` silently finds nothing.
    if node.attr in tested and node.attr != "previous_functions":
        return True
    is_stored = any(isinstance(other.ctx, ast.Store) for other in module.attributes(node.attr))
    is_own = (is_stored or not is_sure or bool(classes_of(Site(module, node.value)))) and is_defined_in_project(
        module, node.attr
    )
    return is_own or is_fallback(module, node)


def _fix(module: Module, node: ast.Attribute, owner: str) -> Fix:
    call, row = module.call_of(node), MEMBERS.get(node.attr)
    if call and f"{owner}{node.attr}" == "DataFrame.append":
        return _concatenation(module, call, node.value)
    if not row or not row.new or qualified_name(module, node.value):
        return MANUAL
    if not any(cls.endswith(f".{owner[:-1]}") for cls in row.classes):
        return MANUAL
    if row.new.isidentifier():
        return Fix.safe(rename(module, node, row.new))
    whole = call if row.is_method else node
    edits = rewritten(module, row.new, whole, node.value) if whole else []
    return Fix.safe(edits) if edits else MANUAL


def _concatenation(module: Module, call: ast.Call, frame: ast.expr) -> Fix:
    """A mapping was one row, and a frame was many. A series or a list may have been either."""
    if len(call.args) != 1 or has_unpacking(call):
        return MANUAL
    added = call.args[0]
    operands: list[Operand]
    if values_of(module, added).certainly(Kind.MAPPING):
        part, operands = "{}([{}])", [spell(module, "pandas.DataFrame", call), added]
    elif library_classes(Site(module, added)) == {"pandas.DataFrame"}:
        part, operands = "{}", [added]
    else:
        return MANUAL
    template = f"{{}}([{{}}, {part}]{', {}' * len(call.keywords)})"
    concat = spell(module, "pandas.concat", call)
    return Fix.safe(replace(module, call, template, concat, frame, *operands, *call.keywords))
