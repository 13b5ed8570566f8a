"""GF332."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import handles_both, library_calls, python3_failure_fix
from gradfix.analysis.graph import goes_to, reads_of
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, argument, has_unpacking, keyword
from gradfix.analysis.values import Kind, operand_values
from gradfix.codemods.python._text_uses import rejects_bytes, same_kind
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import Operand, replace, string
from gradfix.rewrite.lists import add_arguments, named

# The mode that each has by default, and the letter that asks it for text.
_OPENERS = {"builtins.open": ("r", ""), "gzip.open": ("rb", "t"), "bz2.open": ("rb", "t")}
_TABLES = ("csv.reader", "csv.writer", "csv.DictReader", "csv.DictWriter")
_READS = {"read": (), "readline": (), "readlines": (None,)}


@rule("GF332", "binary-file-of-text", triggers=("b'", 'b"', "gzip", "bz2"))
def binary_file_of_text(module: Module) -> Iterator[Diagnostic]:
    """A file is opened in binary mode and used for text, which made no difference in Python 2.

    The file is opened in text mode if it goes to `csv` or `json.dump`, is given text to write, or has its lines split
    or joined with text. `gzip.open` is binary by default.

    Before:

    ```python
    import csv
    import gzip

    with open("scores.csv", "wb") as target:
        csv.writer(target).writerow(["epoch", "loss"])
    pairs = [line.strip().split(",") for line in gzip.open("pairs.gz")]
    ```

    After:

    ```python
    import csv
    import gzip

    with open("scores.csv", "w", newline="") as target:
        csv.writer(target).writerow(["epoch", "loss"])
    pairs = [line.strip().split(",") for line in gzip.open("pairs.gz", "rt")]
    ```

    The fix is unsafe if the file is also used in a way that may need bytes.
    """
    for call, name in library_calls(module, _OPENERS):
        (usual, letter), given = _OPENERS[name], argument(call, 1, "mode")
        mode = getattr(given, "value", None) if given else usual
        if not isinstance(mode, str) or has_unpacking(call) or len(call.args) > 2:
            continue
        if not ("b" in mode or (letter and letter not in mode)):
            continue
        files = _reads_of_file(module, call)
        uses = [end.site for file in files for end in goes_to(file, _until_iterated).ends if not end.slots]
        verdicts = [verdict for use in uses for verdict in _needs_text(*use)]
        verdicts += [verdict for file in files for verdict in _contents_need_text(file, (None,))]
        if not any(verdicts) or handles_both(module, call):
            continue
        text_mode = string(module, mode.replace("b", "") + letter, call)
        is_table = any(_taker(*use) in _TABLES for use in uses) and not keyword(call, "newline")
        added: list[Operand] = [] if given else [text_mode]
        added += [named(module, "newline", string(module, "", call))] if is_table else []
        edits = (replace(module, given, "{}", text_mode) if given else []) + (
            add_arguments(module, call, *added) if added else []
        )
        fix = python3_failure_fix(Site(module, call), edits) if all(verdicts) else Fix.unsafe(edits)
        yield Diagnostic(call, "The file is opened for bytes, but is used for text.", fix)


def _reads_of_file(module: Module, call: ast.Call) -> list[Site]:
    match module.parent(call):
        case ast.withitem(_, ast.expr() as name):
            return reads_of(Site(module, name)) or []
    return [Site(module, call)]


def _until_iterated(module: Module, use: ast.AST) -> list[ast.AST] | None:
    is_wrapped = _taker(module, use) in ("builtins.enumerate", "builtins.zip")
    return [] if is_wrapped or getattr(module.parent(use), "iter", None) is use else None


def _taker(module: Module, use: ast.AST) -> str | None:
    call = module.call_taking(use)
    return qualified_name(module, call.func) if call else None


def _needs_text(module: Module, use: ast.AST) -> list[bool]:
    """True for each sign that the file is one of text, and False for each that it may be one of bytes."""
    method, taker = module.attribute_of(use), _taker(module, use)
    call = module.call_of(module.parent(use)) if method else None
    if taker in (*_TABLES, "json.dump", "builtins.print"):
        return [True]
    if call and call.args and method == "write":
        return [operand_values(module, call.args[0]).certainly(Kind.STRING)]
    if call and method in _READS:
        return _contents_need_text(Site(module, call), _READS[method])
    return (
        [] if method in ("close", "flush", "name", "closed") or isinstance(module.parent(use), ast.Compare) else [False]
    )


def _contents_need_text(contents: Site, slots: tuple[None, ...]) -> list[bool]:
    ends = goes_to(contents, same_kind, slots).ends
    decoded = [False for end in ends if end.module.attribute_of(end.node) == "decode"]
    return [True for end in ends if rejects_bytes(end.module, end.node, bool(end.slots))] + decoded
