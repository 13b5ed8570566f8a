import codecs
import os
import pickle
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gradfix.model import Place, Replacement
from gradfix.source.document import MAX_CODE_SIZE, MAX_NOTEBOOK_SIZE, CannotRender, UnreadableFile, decode, load
from gradfix.source.lines import splice
from gradfix.source.parsing import parse

PATH = Path("module.py")
PIECES = [b"\n", b"\r\n", b"\r", b"a", b"\f", b"\xe9", "é😀".encode(), "模".encode("gbk"), codecs.BOM_UTF8]
COOKIES = [b"", *(b"# coding: %s\n" % name for name in b"gbk utf-7 utf-16 hex idna iso2022_jp utf-8-sig nope".split())]
CONTENTS = st.builds(
    lambda cookie, parts: cookie + b"".join(parts).replace(b"\0", b""),
    st.sampled_from(COOKIES),
    st.lists(st.sampled_from(PIECES) | st.binary(max_size=4)),
)


def edited(data, old, new):
    document = decode(PATH, data)
    parse(document.text)
    start = document.text.index(old)
    return document.render([Replacement(start, start + len(old), new)])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"a\nold\nb\n", b"a\nx\ny\nb\n"),
        (b"a\r\nold\r\nb\r\n", b"a\r\nx\r\ny\r\nb\r\n"),
        (b"a\rold\rb\r", b"a\rx\ry\rb\r"),
        (b"a\nold\r\nb\n", b"a\nx\r\ny\r\nb\n"),
        (b"a\r\nold", b"a\r\nx\r\ny"),
        (b"a\nb\r\nold", b"a\nb\r\nx\r\ny"),
        (b"old\n\n\n  ", b"x\ny\n\n\n  "),
        (b"\f\nold\n\f", b"\f\nx\ny\n\f"),
        (codecs.BOM_UTF8 + b"old\n", codecs.BOM_UTF8 + b"x\ny\n"),
        (b"'\xe9\x85'; old # \xfc\n", b"'\xe9\x85'; x\ny # \xfc\n"),
        ("'é\u2028😀'; old\n".encode(), "'é\u2028😀'; x\ny\n".encode()),
        (b"# coding: utf-8\n# \xc4\xe3\nold\n", b"# coding: utf-8\n# \xc4\xe3\nx\ny\n"),
    ],
)
def test_an_edit_follows_the_form_of_the_file(before, after):
    assert edited(before, "old", "x\ny") == after


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("# -*- coding: koi8-r -*-\ns = 'да'\n", "koi8-r"),
        ("#!/usr/bin/python\n# vim: fileencoding=cp1252\ns = '€'\n", "cp1252"),
        ("# 模型\n# coding: gbk\ns = '模型乗'\n", "gbk"),  # The last byte is a backslash.
    ],
)
def test_text_is_read_in_its_own_encoding(text, encoding):
    assert decode(PATH, text.encode(encoding)).text == text


def test_a_cookie_after_code_does_not_count():
    assert decode(PATH, "x = 1\n# coding: latin-1\n'é'\n".encode()).text.endswith("'é'\n")


def test_lines_that_survive_inside_a_replacement_keep_their_ends():
    assert edited(b"f(a,\n  b,\r\n  c,\n  d)\n", "a,\n  b,\n  c,\n  d", "x,\n  y,\n  b,\n  c,\n  z") == (
        b"f(x,\n  y,\n  b,\r\n  c,\n  z)\n"
    )


@pytest.mark.parametrize(("edit", "after"), [((2, 4, ""), b"a"), ((4, 4, "c\n"), b"a\nb\nc"), ((0, 4, ""), b"")])
def test_whole_lines_at_the_end_of_a_file_without_a_final_newline(edit, after):
    assert decode(PATH, b"a\nb").render([Replacement(*edit)]) == after


@pytest.mark.parametrize("edits", [[(0, 1, "模")], [(0, 2, ""), (1, 3, "")], [(0, 99, "")]])
def test_impossible_edits_are_refused(edits):
    with pytest.raises(CannotRender):
        decode(PATH, b"# coding: latin-1\n").render([Replacement(*edit) for edit in edits])


def test_places_count_characters_and_lines_as_on_disk():
    document = decode(PATH, codecs.BOM_UTF8 + "a\r\n\f\r\n'é'; b\r\n".encode())
    assert document.locate(0) == Place(1, 1, "a")
    assert document.locate(document.text.index("b")) == Place(3, 6, "'é'; b")
    assert document.locate(len(document.text)).line == 3
    assert decode(PATH, b"").locate(0) == Place(1, 1, "")


@settings(derandomize=True, max_examples=400, deadline=None)
@given(CONTENTS)
@example(b"# coding: raw_unicode_escape\n'\\ud800\xe9'")
def test_decoding_then_encoding_returns_any_bytes(data):
    with suppress(UnreadableFile, CannotRender):
        document = decode(PATH, data)
        assert "\r" not in document.text
        assert document.render([Replacement(0, 0, "")]) == data
        return
    assert b"coding" in data


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([b"\n", b"\r\n", b"a", b"b"])), st.lists(st.integers(0, 20), min_size=4, max_size=4))
def test_rendering_agrees_with_editing_the_text(pieces, offsets):
    document = decode(PATH, b"".join(pieces))
    a, b, c, d = sorted(min(offset, len(document.text)) for offset in offsets)
    edits = [Replacement(a, b, "x\na\n"), Replacement(c, d, "")]
    assert decode(PATH, document.render(edits)).text.rstrip("\n") == splice(document.text, edits).rstrip("\n")


@pytest.mark.parametrize(("data", "cause"), [(b"\x7fELF\0\0", "binary"), ("x = 1".encode("utf-16"), "UTF-16")])
def test_files_that_are_not_text_name_the_cause(data, cause):
    with pytest.raises(UnreadableFile, match=cause):
        decode(PATH, data)


@pytest.mark.parametrize(("name", "size"), [("big.py", MAX_CODE_SIZE), ("big.ipynb", MAX_NOTEBOOK_SIZE)])
def test_a_file_over_the_limit_is_refused_unread(tmp_path, name, size):
    with open(tmp_path / name, "wb") as file:
        file.truncate(size + 1)
    with pytest.raises(UnreadableFile, match=f"limit of {size // 10**6} MB"):
        load(tmp_path / name)


def test_a_pipe_and_a_missing_file_are_unreadable(tmp_path):
    os.mkfifo(tmp_path / "pipe.py")
    with pytest.raises(UnreadableFile, match="not a regular file"):
        load(tmp_path / "pipe.py")
    with pytest.raises(UnreadableFile, match="No such file"):
        load(tmp_path / "missing.py")


def test_documents_and_errors_cross_processes():
    document = decode(Path("a.ipynb"), b'{"cells": [{"cell_type": "code", "source": "!ls"}]}')
    assert pickle.loads(pickle.dumps(document)) == document
    error = pickle.loads(pickle.dumps(UnreadableFile("Broken.", 3)))
    assert (error.message, error.offset) == ("Broken.", 3)
