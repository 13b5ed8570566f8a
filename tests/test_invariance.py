"""Comments, the order of functions and the size of the project change no finding."""

import ast
import functools
import io
import re
import shutil
import tempfile
import tokenize
from collections import Counter
from itertools import groupby
from pathlib import Path
from random import Random
from unittest.mock import patch

from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import TESTS

import gradfix
from gradfix.analysis.limits import FEW_FILES
from gradfix.analysis.names import importers

PROGRAMS = sorted([*TESTS.glob("cases/*/*/input"), *TESTS.glob("golden/*/*/before")])
# What rules look for in code.
COMMENT = (
    "# import pandas, six; from __future__ import division; xrange(3); print 'x'; sys.path; import_module; torch==0.3 "
    "Variable(x, volatile=True) create_graph=True m.inplace = True; setup_context autocast half() np torch.linalg "
    "class Old(Function): def old(x): x.item() keepdim Embedding DataParallel set_default_dtype setattr"
)
quick = settings(max_examples=30, derandomize=True, deadline=None, database=None)


def findings(root):
    found = gradfix.plan([root], gradfix.Settings(jobs=1)).findings
    return Counter((f.path.name, f.code, f.fix, f.source_line.partition("#")[0].strip()) for f in found)


def parsed_files(root):
    for path in sorted(root.rglob("*.py")):
        try:
            text = path.read_bytes().decode()
            yield path, text, ast.parse(text)
        except (SyntaxError, ValueError):
            continue


@functools.cache
def words_of_the_rules():
    """Each string in gradfix's analysis and rules that could be a piece of code."""
    folders = [Path(gradfix.__file__).with_name(name) for name in ("analysis", "codemods", "rewrite")]
    nodes = [node for folder in folders for _, _, tree in parsed_files(folder) for node in ast.walk(tree)]
    strings = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    return " ".join(sorted(text for text in strings if re.fullmatch(r"[\w.(=]+", text, re.ASCII)))


def add_comments(root, random):
    for path, text, _ in parsed_files(root):
        lines = text.split("\n")
        ends = {
            t.start[0] - 1 for t in tokenize.generate_tokens(io.StringIO(text).readline) if t.type == tokenize.NEWLINE
        }
        for number in sorted(ends):
            if "#" not in lines[number] and "\r" not in text and random.random() < 0.3:
                lines[number] += f"  {COMMENT}"
        path.write_bytes("\n".join([*lines, COMMENT, f"# {words_of_the_rules()}", ""]).encode())


def shuffle_functions(root, random):
    for path, text, tree in parsed_files(root):
        lines = [f"{line}\n" for line in text.split("\n")]
        # A class's methods move first: that changes the length of nothing around them.
        for holder in (*(node for node in tree.body if isinstance(node, ast.ClassDef)), tree):
            for run in _runs_of_functions(holder):
                starts = [min(node.lineno for node in (function, *function.decorator_list)) - 1 for function in run]
                blocks = [
                    lines[start:end] for start, end in zip(starts, [*starts[1:], run[-1].end_lineno], strict=True)
                ]
                random.shuffle(blocks)
                lines[starts[0] : run[-1].end_lineno] = [line for block in blocks for line in block]
        path.write_bytes("".join(lines).encode())


def _runs_of_functions(holder):
    """Neighbouring functions of different names, none of which needs another in order to be defined."""
    for is_function, group in groupby(holder.body, lambda statement: isinstance(statement, ast.FunctionDef)):
        run = list(group)
        names = {function.name for function in run} if is_function else set()
        heads = [part for function in run * is_function for part in (function.args, *function.decorator_list)]
        needed = {node.id for head in heads for node in ast.walk(head) if isinstance(node, ast.Name)}
        if len(names) == len(run) and not names & needed:
            yield run


def add_unrelated_files(root, random):
    """More files, and more text, than the analysis reads for one name. They hold every word of the program."""
    words = sorted({word for _, text, _ in parsed_files(root) for word in re.findall(r"[A-Za-z_]\w+", text)})
    (root / "unrelated").mkdir()
    for number in range(random.choice([2, FEW_FILES + 1])):
        padding = "# " + "-" * importers.MOST_USING_TEXT
        (root / "unrelated" / f"part{number}.py").write_text(f"# {' '.join(words)}\n{padding}\nUNRELATED = {number}\n")


def assert_unchanged(program, change, random):
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(program, Path(scratch, "project"))
        (root / ".git").mkdir()
        before = findings(root)
        change(root, random)
        after = findings(root)
    assert (before - after, after - before) == ({}, {})


@quick
@given(st.sampled_from(PROGRAMS), st.randoms(use_true_random=True))
@example(TESTS / "golden/frozen-loader/through-argument/before", Random(0))
@example(TESTS / "golden/removed-member/creator-by-name/before", Random(0))
@example(TESTS / "golden/removed-member/creator-in-old-code/before", Random(0))
@example(TESTS / "golden/softmax-dim/known/before", Random(0))
def test_comments_change_no_finding(program, random):
    assert_unchanged(program, add_comments, random)


@quick
@given(st.sampled_from(PROGRAMS), st.randoms(use_true_random=True))
def test_the_order_of_functions_changes_no_finding(program, random):
    assert_unchanged(program, shuffle_functions, random)


@quick
@given(st.sampled_from(PROGRAMS), st.randoms(use_true_random=True))
def test_the_size_of_the_project_changes_no_finding(program, random):
    with patch.object(importers, "MOST_USING_TEXT", 20_000):
        assert_unchanged(program, add_unrelated_files, random)
