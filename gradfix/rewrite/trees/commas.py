"""Rearranges a comma-separated list with libcst, keeping its layout.

libcst sees only the list's skeleton, with a hole for each item. That is fast, and leaves the items' text alone.
"""

from functools import lru_cache

import libcst as cst

from gradfix.rewrite.code import hole

_PLAIN_COMMA = cst.Comma(whitespace_after=cst.SimpleWhitespace(" "))
_RENDERER = cst.Module(body=[])


@lru_cache(maxsize=1024)
def rearranged(skeleton: str, order: tuple[int, ...], lone_comma: bool = False) -> str:
    """The list with the holes in `order`. A number beyond the skeleton's holes is a new item.

    `lone_comma` keeps a comma after a single item, as a tuple needs.
    """
    call = cst.ensure_type(cst.parse_expression(f"_({skeleton})"), cst.Call)
    old = call.args
    separators = [item.comma for item in old[:-1] if isinstance(item.comma, cst.Comma)]
    # Comments go with the last separator to be written; new separators follow the list's layout.
    usual = _without_comments(separators[-1]) if separators and all(map(_breaks_line, separators)) else _PLAIN_COMMA
    items = []
    for position, number in enumerate(order):
        item = cst.Arg(old[number].value if number < len(old) else cst.Name(hole(number)))
        if position < len(order) - 1:
            item = item.with_changes(comma=separators[number] if number < len(separators) else usual)
        else:
            item = _as_last(item, old[-1] if old else None, len(old), len(order), lone_comma)
        items.append(item)
    changed = call.with_changes(args=items) if items else cst.Call(call.func)
    return _RENDERER.code_for_node(changed).removeprefix("_(").removesuffix(")")


def _as_last(item: cst.Arg, old_last: cst.Arg | None, old_count: int, count: int, lone_comma: bool) -> cst.Arg:
    """The item, followed by whatever closed the old list."""
    comma: cst.Comma | cst.MaybeSentinel = cst.MaybeSentinel.DEFAULT
    if old_last:
        item = item.with_changes(whitespace_after_arg=old_last.whitespace_after_arg)
        made_the_tuple = lone_comma and old_count == 1
        if isinstance(old_last.comma, cst.Comma) and (_breaks_line(old_last.comma) or not made_the_tuple):
            comma = old_last.comma
    if lone_comma and count == 1 and not isinstance(comma, cst.Comma):
        comma = cst.Comma()
    return item.with_changes(comma=comma)


def _breaks_line(comma: cst.Comma) -> bool:
    return isinstance(comma.whitespace_after, cst.ParenthesizedWhitespace)


def _without_comments(comma: cst.Comma) -> cst.Comma:
    space = comma.whitespace_after.with_changes(first_line=cst.TrailingWhitespace(), empty_lines=[])
    return cst.Comma(whitespace_after=space)
