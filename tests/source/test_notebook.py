import ast
import json
from pathlib import Path

import pytest

from gradfix.model import Place, Replacement
from gradfix.source.document import MAX_CODE_SIZE, CannotRender, UnreadableFile, decode
from gradfix.source.lines import splice
from gradfix.source.parsing import compile_error, parse

PATH = Path("book.ipynb")


def notebook(*sources, **metadata):
    cells = [{"cell_type": "markdown", "source": ["old(1)"]}]
    cells += [{"cell_type": "code", "outputs": [], "source": source.splitlines(keepends=True)} for source in sources]
    return decode(PATH, json.dumps({"cells": cells, "metadata": metadata}, indent=1).encode())


def sources(data):
    return ["".join(cell["source"]) for cell in json.loads(data)["cells"][1:]]


def edit(document, old, new):
    start = document.text.index(old)
    return document.render([Replacement(start, start + len(old), new)])


def called(document):
    calls = (node.func for node in ast.walk(parse(document.text)) if isinstance(node, ast.Call))
    return {ast.unparse(function) for function in calls} - {"get_ipython"}


@pytest.mark.parametrize(
    "source",
    [
        "%matplotlib inline\nold(1)",
        "!echo it's (\nold(1)",
        "!pip install \\\n  hidden(1)\nold(1)",
        "if a:\n    !ls\nelse:\n    %cd ..\nold(1)",
        "files = !ls\na, b = %sx ls -l somewhere\nold(1)",
        "torch.add?\n??torch\nold(1)",
        "%%time\nold(1)",
        "\n%%capture out\n%%timeit -n 1\nold(1)",
        "%time y = old(1)",
        "%timeit -n 10 -r3 old(1)",
        "for a in b:\n    t = %timeit -o old(1)",
        "%time for a in b: hidden(a)\nold(1)",
        "x = (5\n% old(1))",
        "x = a \\\n!= old(1)",
        "s = '''\n!not a shell line'''; old(1)",
        "  a = 1\n  old(1)",
        "await old(1)",
        "'\ud800 é'\r\nold(1)\r\n",
    ],
)
def test_python_among_magics_is_seen_and_edited(source):
    document = notebook("def f():\n  pass", source)
    assert called(document) == {"old"}
    assert compile_error(document.text) is None
    assert sources(edit(document, "old", "new.apply")) == ["def f():\n  pass", source.replace("old", "new.apply")]


@pytest.mark.parametrize(
    "source", ["%%bash\nhidden(1) &&", "%%writefile a.py\nhidden(1)", "pip install x", "cd ..", ""]
)
def test_cells_that_are_not_python_are_hidden(source):
    assert called(notebook(source, "old(1)")) == {"old"}


def test_a_variable_named_like_a_magic_is_python():
    assert called(notebook("time * old(1)")) == {"old"}


def test_any_cell_may_import_from_the_future():
    assert compile_error(notebook("%pylab\nimport os", "from __future__ import division").text) is None


@pytest.mark.parametrize("metadata", [{"kernelspec": {"language": "R"}}, {"language_info": {"name": "lua"}}])
def test_other_kernels_have_no_text(metadata):
    assert notebook("x <- 1", **metadata).text == ""


def test_places_name_the_cell_and_show_its_own_line():
    document = notebook("a", "", "%%time\nb\n%time é = c")
    assert document.locate(document.text.index("c")) == Place(3, 11, "%time é = c", cell=4)
    assert document.locate(0) == Place(1, 1, "a", cell=2)


@pytest.mark.parametrize(
    ("span", "new", "expected"),
    [
        ((4, 4), "x\n", ["a\nb\nx", "%%time\nc"]),
        ((5, 5), "x\n", ["a\nb", "%%time\nx\nc"]),
        ((2, 4), "", ["a", "%%time\nc"]),
        ((2, 5), "", ["a", "%%time\nc"]),
        ((0, 4), "", ["", "%%time\nc"]),
        ((7, 7), "x\n", ["a\nb", "%%time\nc\nx"]),
    ],
)
def test_whole_lines_at_the_edges_of_cells(span, new, expected):
    document = notebook("a\nb", "%%time\nc")
    assert document.text == "a\nb\n\nc\n"
    assert sources(document.render([Replacement(*span, new)])) == expected


def test_offsets_still_hold_after_a_cell_is_emptied_or_filled():
    document = notebook("a", "", "b")
    edits = [Replacement(0, 2, ""), Replacement(3, 3, "x\n")]
    assert decode(PATH, document.render(edits)).text == splice(document.text, edits)


def test_a_line_can_go_before_a_magic():
    assert sources(notebook("%pylab").render([Replacement(0, 0, "import os\n")])) == ["import os\n%pylab"]


@pytest.mark.parametrize(("old", "new"), [("a\n\nb", "x"), ("b\n0", "x"), ("f(1)", "g\nf(1)"), ("0;", "")])
def test_edits_across_cells_or_into_magics_are_refused(old, new):
    with pytest.raises(CannotRender):
        edit(notebook("a", "b\n!ls\n%time f(1)"), old, new)


def test_an_edit_of_the_line_that_holds_an_indented_cell_is_refused():
    with pytest.raises(CannotRender):
        notebook("  a").render([Replacement(5, 6, "")])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (rb'"a\u003cb\nold"', rb'"a\u003cb\nx\ny"'),
        (rb'["a\/b\n","old\n",""]', rb'["a\/b\n","x\n","y\n",""]'),
        (b'[\r\n\t"old"\r\n]', b'[\r\n\t"x\\n",\r\n\t"y"\r\n]'),
        (rb'["\u00e9; old"]', rb'["\u00e9; x\n", "y"]'),
        ('["é; old"]'.encode(), '["é; x\\n", "y"]'.encode()),
    ],
)
def test_only_the_edited_lines_of_the_json_change(before, after):
    frame = (
        b'\xef\xbb\xbf{"cells" : [ {"outputs":[{"source":"old \xc3\xa9","n":1.50}], "source":%s,"cell_type":"code"}]}'
    )
    assert edit(decode(PATH, frame % before), "old", "x\ny") == frame % after


def test_the_format_before_version_4():
    data = b'{"worksheets": [{"cells": [{"cell_type": "code", "input": ["old(1)"]}]}], "nbformat": 3}'
    assert edit(decode(PATH, data), "old", "new") == data.replace(b"old", b"new")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not valid JSON"),
        (b'{"cells": [\n<<<<<<< HEAD', "line 2, column 1"),
        (b'{"cells": [{},]}', "not valid JSON"),
        (b'{"cells": []} x', "not valid JSON"),
        (b"[]", "not a notebook"),
        (b"{}", "not a notebook"),
        (b'{"cells": [{"cell_type": "code", "source": [1]}]}', "not text"),
        (b'{"cells": [{"cell_type": "code", "source": 12}]}', "not text"),
        (b'{"cells": [{"cell_type": "code", "source": "\xe9"}]}', "UTF-8"),
        pytest.param(b'{"metadata": ' + b"[" * 200_000, "too deeply", id="deep"),
    ],
)
def test_broken_notebooks_name_the_cause(data, cause):
    with pytest.raises(UnreadableFile, match=cause):
        decode(PATH, data)


def test_the_code_limit_counts_code_and_not_outputs():
    assert notebook("a", picture="x" * MAX_CODE_SIZE).text == "a\n"
    with pytest.raises(UnreadableFile, match="5 MB"):
        notebook("#" * MAX_CODE_SIZE)


def test_the_suffix_may_be_in_capitals():
    assert decode(Path("BOOK.IPYNB"), notebook("a").data).text == "a\n"
