"""Turns edits into plain replacements, and tells which fixes can be made in the same round."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

from gradfix.analysis.syntax import Module
from gradfix.model import Edit, Replacement, Span
from gradfix.rewrite.lines import comments_in, indent_at, is_inside_string, line_start


def conflict(first: Edit, second: Edit) -> bool:
    """Whether edits of two fixes must be made in different rounds."""
    if first == second or first.end <= second.start or second.end <= first.start:
        return False
    return not (_nests(first, second) or _nests(second, first))


def _nests(outer: Edit, inner: Edit) -> bool:
    # The outer edit chose its parentheses and indentation for the code as it was. Both still hold if the inner one
    # stays on its line and changes only a part of what is copied.
    if any(isinstance(part, str) and "\n" in part for part in inner.parts):
        return False
    copied = [part for part in outer.parts if isinstance(part, Span)]
    return any(_holds(span, inner) and span != (inner.start, inner.end) for span in copied)


def _holds(span: Span, edit: Edit) -> bool:
    if edit.start == edit.end:
        return span.start < edit.start < span.end
    return span.start <= edit.start and edit.end <= span.end


def flatten(text: str, edits: Iterable[Edit]) -> list[Replacement]:
    """The sorted replacements that make these edits. Of two edits of one range, the later is the outer."""
    pieces = _Expansion(text, list(dict.fromkeys(edits))).expand(Span(0, len(text)), frozenset(), whole_text=True)
    replacements, position, new_text = [], 0, ""
    for piece in [*pieces, Span(len(text), len(text))]:
        if isinstance(piece, str):
            new_text += piece
        elif piece.start < position:
            new_text += text[piece.start : piece.end]
        else:
            if text[position : piece.start] != new_text:
                replacements.append(Replacement(position, piece.start, new_text))
            position, new_text = piece.end, ""
    return replacements


class _Expansion:
    """Expands a span of the old text into new text and the spans that stay where they are."""

    def __init__(self, text: str, edits: Sequence[Edit]) -> None:
        def order(pair: tuple[int, Edit]) -> tuple[int, bool, int, int]:
            index, edit = pair
            is_insertion = edit.start == edit.end
            return edit.start, not is_insertion, -edit.end, index if is_insertion else -index

        self._text = text
        self._edits = [edit for _, edit in sorted(enumerate(edits), key=order)]
        self._starts = [edit.start for edit in self._edits]

    def expand(self, span: Span, open_edits: frozenset[Edit], whole_text: bool = False) -> list[str | Span]:
        pieces: list[str | Span] = []
        position = span.start
        for edit in self._edits[bisect_left(self._starts, span.start) : bisect_left(self._starts, span.end + 1)]:
            if edit.start < position or edit in open_edits or not (whole_text or _holds(span, edit)):
                continue
            pieces += [Span(position, edit.start)] if position < edit.start else []
            for part in edit.parts:
                pieces += [part] if isinstance(part, str) else self._copy(part, edit, open_edits | {edit})
            position = edit.end
        return [*pieces, Span(position, span.end)] if position < span.end else pieces

    def _copy(self, span: Span, edit: Edit, open_edits: frozenset[Edit]) -> list[str | Span]:
        pieces = self.expand(span, open_edits)
        if edit.start <= span.start and span.end <= edit.end:
            return pieces
        # Text that comes from elsewhere counts as new.
        return [self._text[piece.start : piece.end] if isinstance(piece, Span) else piece for piece in pieces]


def keep_comments(module: Module, edits: Sequence[Edit]) -> list[Edit]:
    """Edits that put each comment which `edits` would delete on a line of its own, above the place."""
    copied = [part for edit in edits for part in edit.parts if isinstance(part, Span)]
    rescues = []
    for edit in edits:
        written = "".join(part for part in edit.parts if isinstance(part, str))
        for comment in comments_in(module, edit.start, edit.end):
            text = module.text[comment.start : comment.end]
            if text not in written and not any(span.start <= comment.start < span.end for span in copied):
                copied.append(comment)
                rescues.append((_line_above(module, edits, edit.start), text))
    by_line: dict[int, str] = {}
    for start, text in rescues:
        by_line[start] = by_line.get(start, "") + f"{indent_at(module, start)}{text}\n"
    return [Edit(module.path, start, start, (text,)) for start, text in by_line.items()]


def _line_above(module: Module, edits: Sequence[Edit], offset: int) -> int:
    """The start of the nearest line at or above `offset` before which a comment line can go."""
    start = line_start(module, offset)
    while start and (
        module.text.endswith("\\\n", 0, start)
        or is_inside_string(module, start)
        or any(edit.start < start < edit.end for edit in edits)
    ):
        start = line_start(module, start - 1)
    return start
