"""GF417. Bytes where the code needs text, and the other way round."""

import ast
from collections.abc import Iterator

from gradfix.analysis.graph import comes_from
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Module,
    Site,
    argument,
    is_name,
    keyword,
    last_name,
)
from gradfix.analysis.values import observed_forms
from gradfix.codemods.python._text_uses import formatted_bytes
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.codemods.runs import errors
from gradfix.codemods.runs.crashes import Crash, crashes
from gradfix.model import Edit
from gradfix.rewrite.code import call_method, replace, string
from gradfix.rewrite.imports import spell
from gradfix.rewrite.lists import add_arguments, named

_PLAIN_ENCODINGS = ("utf-8", "utf8", "ascii")
_CSV_WRITING = ("writerow", "writerows", "writeheader")
_COMPRESSED = ("gzip.open", "bz2.open", "lzma.open")
_UNPICKLERS = ("pickle.load", "pickle.loads", "torch.load", "numpy.load")


@rule("GF417", "bytes-and-text")
def bytes_and_text(module: Module) -> Iterator[Diagnostic]:
    """A run died on bytes where it needed text, or on text where it needed bytes.

    Python 2 had one type for both. A needless `decode` or `encode` of UTF-8 goes. A file whose lines are used as text
    loses the `b` of its mode. Other bytes are decoded, and other text is encoded, where they are used. A pickle from
    Python 2 is loaded with `encoding="latin1"`, as its NumPy arrays need.
    """
    for crash in crashes(module, errors.BYTES_AND_TEXT):
        message = f"`{module.brief(crash.node)}` mixes bytes and text, which Python 3 keeps apart."
        yield from crash.repaired(message, _repair(crash))


def _repair(crash: Crash) -> list[Edit]:
    module, node, operands = crash.module, crash.node, crash.operands
    if crash.says("has no attribute"):
        call = module.parent(node) if isinstance(node, ast.Attribute) else node
        if isinstance(node, ast.Attribute) and _has_been_both(crash, node.value):
            takes_both = spell(module, f"os.fs{node.attr}", node)
            return replace(module, call, "{}({})", takes_both, node.value) if _without_conversion(module, call) else []
        shown = formatted_bytes(Site(module, node.value)) if isinstance(node, ast.Attribute) else None
        if not shown:
            return _without_conversion(module, call)
        # Without the `decode`, the text would hold `b'...'`.
        home, value = shown
        is_bytes = {seen.kind for seen in observed_forms(home, value)} == {"bytes"}
        return [*_without_conversion(module, call), *call_method(home, value, "decode")] if is_bytes else []
    if crash.says("'ascii' codec"):
        if not isinstance(node, ast.Call) or qualified_name(module, node.func) not in _UNPICKLERS:
            return []
        return (
            []
            if keyword(node, "encoding")
            else add_arguments(module, node, named(module, "encoding", string(module, "latin1")))
        )
    if as_bytes := [operand for operand in operands if crash.seen(operand).kind == "bytes"]:
        return [edit for operand in as_bytes for edit in _as_text(crash, operand)]
    if crash.says("iterator should return strings") or last_name(getattr(node, "func", node)) in _CSV_WRITING:
        return _opened_as_text(module, node)
    texts = [operand for operand in operands if crash.seen(operand).kind == "str"]
    needs_bytes = crash.says("bytes-like object is required|must be encoded") and len(texts) == 1
    return call_method(module, texts[0], "encode") if needs_bytes and crash.sees_all else []


def _has_been_both(crash: Crash, value: ast.expr) -> bool:
    return {"bytes", "str"} <= {seen.kind for seen in (crash.seen(value), *observed_forms(crash.module, value))}


def _without_conversion(module: Module, call: ast.AST) -> list[Edit]:
    match call:
        case ast.Call(ast.Attribute(value, "decode" | "encode")):
            encoding = argument(call, 0, "encoding")
            if encoding is None or str(getattr(encoding, "value", "")).lower() in _PLAIN_ENCODINGS:
                return replace(module, call, "{}", value)
    return []


def _as_text(crash: Crash, value: ast.expr) -> list[Edit]:
    module = crash.module
    if last_name(getattr(value, "func", value)) == "encode":
        return _without_conversion(module, value)
    if edits := _opened_as_text(module, value):
        return edits
    if _has_been_both(crash, value):
        return replace(module, value, "{}({})", spell(module, "os.fsdecode", value), value)
    return call_method(module, value, "decode")


def _opened_as_text(module: Module, value: ast.AST) -> list[Edit]:
    """The edits of the modes with which the value's file is opened."""
    edits = []
    for where, call, _ in comes_from(Site(module, value), _made_of).ends:
        if not isinstance(call, ast.Call) or not _opens(where, call):
            continue
        mode, is_compressed = argument(call, 1, "mode"), not is_name(call.func, "open")
        if mode is None and is_compressed:
            edits += add_arguments(where, call, named(where, "mode", string(where, "rt")))
        elif isinstance(mode, ast.Constant) and isinstance(mode.value, str) and ("b" in mode.value or is_compressed):
            edits += replace(where, mode, "{}", string(where, mode.value.replace("b", "") + "t" * is_compressed))
    return edits


def _opens(module: Module, call: ast.Call) -> bool:
    return is_name(call.func, "open") or qualified_name(module, call.func) in _COMPRESSED


def _made_of(module: Module, node: ast.AST) -> ast.AST | None:
    """One step towards the file that a line, or a reader or writer, comes from."""
    holder = module.parent(node)
    if isinstance(holder, ast.withitem) and holder.optional_vars is node:
        return holder.context_expr
    if isinstance(node, ast.Call) and not _opens(module, node):
        is_wrapper = (qualified_name(module, node.func) or "").startswith(("csv.", "builtins."))
        return next(iter(node.args), None) if is_wrapper else getattr(node.func, "value", None)
    return None
