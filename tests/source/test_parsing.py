import sys

import pytest

from gradfix.source.document import UnreadableFile
from gradfix.source.parsing import compile_error, parse


def failure(text):
    with pytest.raises(UnreadableFile) as caught:
        parse(text)
    return caught.value


def nested(header, depth):
    return "".join(" " * level + header + "\n" for level in range(depth)) + " " * depth + "pass\n"


def test_a_syntax_error_is_placed_by_characters():
    text = "a = 1\nb = 'é' $ 2\n"
    error = failure(text)
    assert "syntax error" in error.message
    assert text[error.offset] == "$"


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("x = " + "+".join(["a"] * 20_000) + "\n", id="sum"),
        pytest.param("x = " + "[" * 5000 + "]" * 5000 + "\n", id="brackets"),
        pytest.param("x = " + "-" * 20_000 + "1\n", id="signs"),
        pytest.param("x" + ".a()" * 20_000 + "\n", id="calls"),
        pytest.param("if a: pass\n" + "elif a: pass\n" * 20_000, id="elif"),
        pytest.param(nested("if a:", 120), id="indents"),
        pytest.param(nested("for a in b:", 45), id="loops"),
    ],
)
def test_nesting_that_python_refuses_is_named(text):
    assert "nested more deeply" in failure(text).message


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the depth no longer follows the recursion limit")
def test_a_raised_recursion_limit_lets_no_deeper_code_in():
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(4000)
    try:
        assert "nested more deeply" in failure("+".join(["a"] * 5000)).message
    finally:
        sys.setrecursionlimit(limit)


def test_the_deepest_tree_that_parses_also_compiles_from_a_deeper_stack():
    def compile_below(frames, text):
        return compile_below(frames - 1, text) if frames else compile_error(text)

    low, high = 100, 20_000
    while high - low > 1:
        middle = (low + high) // 2
        try:
            parse("+".join(["a"] * middle))
            low = middle
        except UnreadableFile:
            high = middle
    assert compile_below(30, "+".join(["a"] * low)) is None


@pytest.mark.parametrize(
    ("version", "text"),
    [
        ((3, 12), "type Pair = tuple[int, int]\n"),
        ((3, 12), "def first[T](items: list[T]) -> T: ...\n"),
        ((3, 12), 'x = f"{row["name"]}"\n'),
        ((3, 13), "class Box[T = int]: ...\n"),
        ((3, 14), "x = t'{name}'\n"),
        ((3, 14), "try: pass\nexcept KeyError, IndexError: pass\n"),
    ],
)
def test_newer_syntax_names_the_python_it_needs(version, text):
    if sys.version_info >= version:
        assert parse(text).body
    else:
        assert f"needs Python {version[0]}.{version[1]}" in failure(text).message


@pytest.mark.parametrize("text", ["x = f'{a}' +\n", "x = 'a t' 1\n", "x = f'{a}' f'{b}' 1\n"])
def test_a_plain_mistake_is_not_called_newer_syntax(text):
    assert "syntax error" in failure(text).message


@pytest.mark.filterwarnings("error")
def test_dubious_code_raises_no_warning():
    text = "x = '\\d' is 1\n"
    assert parse(text).body
    assert compile_error(text) is None


def test_compiling_finds_what_parsing_accepts():
    assert "duplicate argument" in compile_error("def f(a, a): pass\n")
    assert "__future__" in compile_error("import os\nfrom __future__ import division\n")
    assert compile_error("await f()\n") is None
