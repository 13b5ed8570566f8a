"""Runs every kind of syntax repair over a file."""

from collections.abc import Callable, Iterator

from gradfix.source.errors import UnreadableFile
from gradfix.source.parsing import parse
from gradfix.source.python2.indentation import reindent
from gradfix.source.python2.lexer import Tokens, sequences
from gradfix.source.python2.literals import repair_literals, split_prefix
from gradfix.source.python2.names import repair_names
from gradfix.source.python2.parameters import repair_comprehensions, repair_definition, repair_lambdas
from gradfix.source.python2.printing import repair_print
from gradfix.source.python2.source import Inconclusive, LineEditor, Repair, Source, are_disjoint, in_order
from gradfix.source.python2.statements import repair_constants, repair_except, repair_exec, repair_raise

_BY_FIRST_WORD: dict[str, Callable[[LineEditor, Tokens], None]] = {
    "def": repair_definition,
    "except": repair_except,
    "exec": repair_exec,
    "print": repair_print,
    "raise": repair_raise,
    "False": repair_constants,
    "True": repair_constants,
}


def python2_repairs(text: str) -> list[Repair]:
    """The smallest edits that turn old syntax into Python 3; none for a file that is Python 3 already.

    Their replacements are disjoint, and in order once they are stably sorted by start and end.
    """
    repairs = find_repairs(text)
    try:
        if repairs:
            parse(text)  # The lexer does not follow the nested quotes of a modern f-string.
    except UnreadableFile:
        return repairs
    return []


def find_repairs(text: str) -> list[Repair]:
    """The repairs that the tokens alone call for."""
    source = Source(text)
    repairs = list(_repair_lines(source))
    if any(repair.is_conclusive for repair in repairs):
        if _shows_python3(source):
            repairs = [Inconclusive(*repair) for repair in repairs]
        else:
            source.is_python2 = True
            repairs = list(_repair_lines(source))
    return [*_repair_tabs(source, repairs), *repairs]


def _repair_lines(source: Source) -> Iterator[Repair]:
    for index, statements in enumerate(source.statements):
        editor = LineEditor(source, index)
        for statement in statements:
            for tokens in sequences(statement):
                for repair in (repair_literals, repair_names, repair_comprehensions, repair_lambdas):
                    repair(editor, tokens)
            if statement[0].text in _BY_FIRST_WORD:
                _BY_FIRST_WORD[statement[0].text](editor, statement)
        # Edits collide only in a line that no Python accepts; it is left for the parser to report.
        if editor.repairs and are_disjoint(in_order(edit for one in editor.repairs for edit in one.replacements)):
            yield from editor.repairs


def _repair_tabs(source: Source, others: list[Repair]) -> Iterator[Repair]:
    if not source.indents:
        return
    spans = (edit for repair in others for edit in repair.replacements)
    replaced = {offset + 1 for start, end, _ in spans for offset in range(start, end) if source.text[offset] == "\n"}
    edits = tuple(
        edit for edit in reindent(source.text, source.sequences, source.indents) if edit.start not in replaced
    )
    if edits:
        yield Inconclusive(edits[0].start, "Python 3 does not accept this mix of tabs and spaces.", edits)


def _shows_python3(source: Source) -> bool:
    """Whether a half-ported file has syntax that Python 2 never had."""
    if "->" in source.words or ("async", "def") in source.pairs:
        return True
    if any(token.kind == "string" and "f" in split_prefix(token)[0] for one in source.sequences for token in one):
        return True
    calls = (one[1] for line in source.statements for one in line if len(one) == 2 and one[0].text == "print")
    has_keywords = any(call.text == "(" and _has_keyword(call.children) for call in calls)
    return has_keywords and "print_function" not in source.futures


def _has_keyword(arguments: Tokens) -> bool:
    return any(token.text == "=" for token in arguments)
