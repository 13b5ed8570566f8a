"""Points a build script at the port of `torch.utils.ffi`."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import imported_names, written_uses
from gradfix.analysis.syntax import Module, alias_name
from gradfix.codemods.extensions.port import FFI, ffi_imports, is_name_taken, way_to_port, with_port
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit
from gradfix.rewrite.code import replace
from gradfix.rewrite.lists import set_imported_names
from gradfix.rewrite.statements import insert_after, replace_statement
from gradfix.source.discovery import PORT

_UNTRIED = " Its CUDA code is compiled, never run: check the numbers on a GPU with `gradfix gradcheck`."
_NOTE = f"Build each C extension by running its script in that script's folder, and commit `{PORT}.py` with the rest."


@rule("GF294", "ffi-extension", triggers=["create_extension"])
def ffi_extension(module: Module) -> Iterator[Diagnostic]:
    """A C extension is built with `torch.utils.ffi`, which was removed.

    The fix adds one module, `torch_ffi_port.py`, and imports `create_extension` from it. The script then builds the
    extension from its C and CUDA sources as they are, with torch and a C compiler. CUDA code is compiled, never run:
    check it with `gradfix gradcheck`. A script with a fallback for newer releases is left alone.
    See [C extensions](extensions.md).

    Before:

    ```python
    from torch.utils.ffi import create_extension

    create_extension("_ext.nms", headers=["nms.h"], sources=["nms.c"]).build()
    ```

    After:

    ```python
    from torch_ffi_port import create_extension

    create_extension("_ext.nms", headers=["nms.h"], sources=["nms.c"]).build()
    ```
    """
    if not (aliases := ffi_imports(module)):
        return
    if is_name_taken(module):
        yield Diagnostic(
            aliases[0], f"`{FFI}` was removed; move the project's `{PORT}.py` away, so the fix can add one."
        )
        return
    message = f"`{FFI}` was removed; build the extension with `{PORT}.py`, which the fix adds."
    message += _UNTRIED * ("cuda" in module.text.lower())
    if module.path.suffix != ".py":
        yield Diagnostic(aliases[0], f"`{FFI}` was removed; move this build into a script, which gradfix can port.")
        return
    edits = [edit for use, _ in written_uses(module, [FFI]) for edit in replace(module, use, PORT)]
    for statement in dict.fromkeys(map(module.statement_of, aliases)):
        assert isinstance(statement, ast.Import | ast.ImportFrom)
        edits += _redirect(module, statement, [alias for alias in statement.names if alias in aliases])
    yield Diagnostic(aliases[0], message, with_port(module, edits), _NOTE)


def _redirect(module: Module, statement: ast.Import | ast.ImportFrom, aliases: list[ast.alias]) -> list[Edit]:
    new = way_to_port(module, statement)
    for alias in aliases:
        if imported_names(module)[alias] != FFI:
            new.append(f"from {PORT} import {ast.unparse(alias)}")
        elif alias_name(alias) == "torch":
            new = ["import torch"] * _is_only_import_of_torch(module, alias) + [*new, f"import {PORT}"]
        else:
            new.append(f"import {PORT} as {alias_name(alias)}")
    if kept := [alias for alias in statement.names if alias not in aliases]:
        return set_imported_names(module, statement, kept) + insert_after(module, statement, *new)
    return replace_statement(module, statement, *new)


def _is_only_import_of_torch(module: Module, alias: ast.alias) -> bool:
    """And the file needs it for something else."""
    others = [other for other in module.nodes(ast.alias) if other is not alias and alias_name(other) == "torch"]
    return not others and len(module.names("torch")) > len(list(written_uses(module, [FFI])))
