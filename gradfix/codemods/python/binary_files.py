"""GF332."""

import ast
from collections.abc import Iterator
from enum import Enum, auto

from gradfix.analysis.age import handles_both, library_calls, python2_fix, python3_failure_fix, shows_python2
from gradfix.analysis.graph import ADDING_METHODS, goes_to
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, argument, has_unpacking, keyword
from gradfix.analysis.values import Kind, operand_values
from gradfix.codemods.python._text_uses import rejects_bytes, same_kind, shows_bytes
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import Operand, replace, string
from gradfix.rewrite.lists import add_arguments, named

# The mode that each has by default, and the letter that asks it for text.
_OPENERS = {"builtins.open": ("r", ""), "io.open": ("r", ""), "gzip.open": ("rb", "t"), "bz2.open": ("rb", "t")}
_TABLES = ("csv.reader", "csv.writer", "csv.DictReader", "csv.DictWriter")
_READS = {"read": (), "readline": (), "readlines": (None,)}


class _Sign(Enum):
    """What one use says about a file."""

    NEEDS_TEXT = auto()
    # It runs today, and gives `b'...'`.
    SHOWN_AS_TEXT = auto()
    MAY_NEED_BYTES = auto()
    # What was read goes somewhere else. That counts only while nothing fails.
    UNEXPLAINED = auto()


@rule("GF332", "binary-file-of-text", triggers=("b'", 'b"', "gzip", "bz2"))
def binary_file_of_text(module: Module) -> Iterator[Diagnostic]:
    """A file is opened in binary mode and used for text, which made no difference in Python 2.

    The file is opened in text mode if it goes to `csv` or `json.dump`, is given text to write, or has its lines split
    or joined with text. In Python 2 code, so is one whose lines go to `str` or a format, which give `b'...'` today.
    `gzip.open` is binary by default.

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
        file = Site(module, call)
        uses = [end.site for end in goes_to(file, _until_iterated).ends if not end.slots]
        signs = {sign for use in uses for sign in _signs_of_use(*use)}
        signs.update(_signs_of_contents(file, (None,)))
        if signs.isdisjoint({_Sign.NEEDS_TEXT, _Sign.SHOWN_AS_TEXT}) or handles_both(module, call):
            continue
        text_mode = string(module, mode.replace("b", "") + letter, call)
        is_table = any(_taker(*use) in _TABLES for use in uses) and not keyword(call, "newline")
        added: list[Operand] = [] if given else [text_mode]
        added += [named(module, "newline", string(module, "", call))] if is_table else []
        edits = (replace(module, given, "{}", text_mode) if given else []) + (
            add_arguments(module, call, *added) if added else []
        )
        if _Sign.MAY_NEED_BYTES in signs or keyword(call, "buffering"):
            fix = Fix.unsafe(edits)
        elif _Sign.NEEDS_TEXT in signs:
            fix = python3_failure_fix(Site(module, call), edits)
        else:
            fix = Fix.unsafe(edits) if _Sign.UNEXPLAINED in signs else python2_fix(module, edits)
        yield Diagnostic(call, "The file is opened for bytes, but is used for text.", fix)


def _until_iterated(module: Module, use: ast.AST) -> list[ast.AST] | None:
    is_wrapped = _taker(module, use) in ("builtins.enumerate", "builtins.zip")
    return [] if is_wrapped or getattr(module.parent(use), "iter", None) is use else None


def _taker(module: Module, use: ast.AST) -> str | None:
    call = module.call_taking(use)
    return qualified_name(module, call.func) if call else None


def _signs_of_use(module: Module, use: ast.AST) -> list[_Sign]:
    method, taker = module.attribute_of(use), _taker(module, use)
    call = module.call_of(module.parent(use)) if method else None
    if taker in (*_TABLES, "json.dump", "builtins.print"):
        return [_Sign.NEEDS_TEXT]
    if call and call.args and method == "write" and operand_values(module, call.args[0]).certainly(Kind.STRING):
        return [_Sign.NEEDS_TEXT]
    if call and method in _READS:
        is_counted = method == "read" and bool(call.args)
        return _signs_of_contents(Site(module, call), _READS[method]) + [_Sign.MAY_NEED_BYTES] * is_counted
    is_neutral = method in ("close", "flush", "name", "closed") or isinstance(module.parent(use), ast.Compare)
    return [] if is_neutral else [_Sign.MAY_NEED_BYTES]


def _signs_of_contents(contents: Site, slots: tuple[None, ...]) -> list[_Sign]:
    uses = [(end.module, end.node, bool(end.slots)) for end in goes_to(contents, same_kind, slots).ends]
    signs = [_Sign.MAY_NEED_BYTES for module, node, _ in uses if module.attribute_of(node) == "decode"]
    if any(rejects_bytes(*use) for use in uses):
        return [_Sign.NEEDS_TEXT, *signs]
    is_shown = any(shows_bytes(*use) for use in uses) and shows_python2(contents.module)
    others = [_Sign.UNEXPLAINED for use in uses if not shows_bytes(*use) and not _takes_either(*use)]
    return [_Sign.SHOWN_AS_TEXT] * is_shown + signs + others


def _takes_either(module: Module, use: ast.AST, is_item: bool) -> bool:
    is_test = getattr(parent := module.parent(use), "test", None) is use or isinstance(parent, ast.UnaryOp)
    is_filled = is_item and module.attribute_of(use) in (*ADDING_METHODS, "close", "read", "readline", "readlines")
    return is_test or is_filled or (is_item and _taker(module, use) == "builtins.len")
