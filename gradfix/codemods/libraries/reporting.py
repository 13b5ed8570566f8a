"""Turns a table of removed or renamed names into diagnostics."""

import ast
from collections.abc import Collection, Iterator, Mapping

from gradfix.analysis.age import (
    imported_names,
    is_reexported,
    is_unused_import,
    library_mentions,
    library_uses,
    listed_prefix,
)
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module
from gradfix.codemods.libraries.forms import rewritten
from gradfix.codemods.libraries.helpers import HELPERS, through_helper
from gradfix.codemods.libraries.tables.renamed import RENAMED_BY_OTHER_RULES
from gradfix.codemods.libraries.tables.rewritten import FUNCTIONS
from gradfix.codemods.rule import Diagnostic
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.renames import renamings
from gradfix.rewrite.stale_imports import stale_imports


def renamed_names(module: Module, table: Mapping[str, str]) -> Iterator[Diagnostic]:
    for node, old, new, edits in renamings(module, table) if table else ():
        yield Diagnostic(node, f"`{old}` was removed; use `{new}`.", Fix.safe(edits))


def removed_names(
    module: Module, advice: Mapping[str, str], renamed: Collection[str] = RENAMED_BY_OTHER_RULES
) -> Iterator[Diagnostic]:
    """A name with a form or a helper is fixed where it is used. What is `renamed` inside a lost module is left out."""
    if not advice:
        return
    replaced = {name for name in (*FUNCTIONS, *HELPERS) if name in advice}
    for use, name in library_uses(module, replaced):
        yield Diagnostic(use, _message(name, advice), _replacement(module, use, name))
    for node, name in library_mentions(module, advice):
        if isinstance(node, ast.alias):
            imported = imported_names(module)[node]
            is_mended = imported in replaced and not is_reexported(module, node)
            is_mended = is_mended or imported in renamed or is_unused_import(module, node)
        else:
            whole = qualified_name(module, module.parent(node))
            is_mended = name in replaced or whole in renamed or whole in replaced
        if not is_mended:
            yield Diagnostic(node, _message(name, advice))
    for alias, name, edits in stale_imports(module, advice):
        if not listed_prefix(name, renamed):
            yield Diagnostic(alias, f"`{name}` was removed; drop its import.", Fix.safe(edits))


def _message(name: str, advice: Mapping[str, str]) -> str:
    return f"`{name}` was removed; {advice[name]}." if advice[name] else f"`{name}` was removed."


def _replacement(module: Module, use: ast.expr, name: str) -> Fix:
    if name in HELPERS:
        return through_helper(module, use, name)
    edits = rewritten(module, FUNCTIONS[name], call) if (call := module.call_of(use)) else []
    return Fix.safe(edits) if edits else MANUAL
