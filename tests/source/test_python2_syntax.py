import sysconfig
from pathlib import Path

import pytest

from gradfix.source.document import load
from gradfix.source.lines import splice
from gradfix.source.parsing import compile_error
from gradfix.source.python2 import python2_repairs
from gradfix.source.python2.repairs import find_repairs

OLD, NEW = "x = 1L\n", "x = 1\n"


def converted(text):
    edits = (edit for repair in python2_repairs(text) for edit in repair.replacements)
    return splice(text, sorted(edits, key=lambda edit: edit[:2]))


def check(before, after):
    assert converted(before + "\n") == after + "\n"
    assert compile_error(after + "\n") is None


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("print a, b  # why", "print(a, b)  # why"),
        ("print'a'", "print('a')"),
        ("print 'a',", "print('a', end=' ')"),
        ('print "a\\n" % b,', 'print("a\\n" % b, end="")'),
        ('print "a\\\\n",', 'print("a\\\\n", end=" ")'),
        ('print "a\\n" if b else c,', 'print("a\\n" if b else c, end=" ")'),
        ('print "a:\\n", b', 'print("a:\\n", b, sep="")'),
        ('print a, "b\\t", c, d', 'print(a, "b\\t" + str(c), d)'),
        ("print a,\nprint", 'print(a, end="")\nprint()'),
        ("print >>logs[1L], `a`,", 'print(repr(a), end=" ", file=logs[1])'),
        ("print a, \\\n    b", "print(a, \\\n    b)"),
        ("print \\\n    a", "print(\n    a)"),
        ("if a[1:]: print b; print c", "if a[1:]: print(b); print(c)"),
        ("if lambda: a: print {1: 2}", "if lambda: a: print({1: 2})"),
        ("print lambda a, b: a", "print(lambda a, b: a)"),
        ("print [a for a in 1, 2]", "print([a for a in (1, 2)])"),
        ("print >>not f, a", "print(a, file=not f)"),
        ("print not a", "print(not a)"),
    ],
)
def test_print(before, after):
    check(before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("print", "print()"),
        ("print -1", "print(-1)"),
        ("print [a]", "print([a])"),
        ("print >>f", "print(file=f)"),
        ("print >> f, a", "print(a, file=f)"),
        ("print ('%d') % a", "print(('%d') % a)"),
        ("print('{}').format(a)", "print(('{}').format(a))"),
        ("print (a),", 'print(a, end=" ")'),
        ("print (a), b", "print((a), b)"),
        ("print (a, b)", "print((a, b))"),
        ("print('loss', a)", "print('loss', a)"),
        ("print ('a')", "print ('a')"),
        ("print()", "print()"),
        ("exec(code) in scope", "exec((code), scope)"),
        ("try: a\nexcept A, OSError: b", "try: a\nexcept A as OSError: b"),
    ],
)
def test_forms_that_both_pythons_parse_change_only_in_a_python2_file(before, after):
    check(OLD + before, NEW + after)
    assert converted(f"f(async=1)\n{before}\n") == f"f(non_blocking=1)\n{before}\n"


def test_the_print_function_is_left_alone():
    future = "from __future__ import (division,\n    print_function)\n"
    check(f"{future}{OLD}print (a, b)\nprint", f"{future}{NEW}print (a, b)\nprint")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("exec code", "exec(code)"),
        ("exec 'a' + b in c, d", "exec('a' + b, c, d)"),
        ("raise E, 'a %s' % (b, c)", "raise E('a %s' % (b, c))"),
        ("raise E, (a, b)", "raise E(a, b)"),
        ("raise E, \\\n    'a'", "raise E(\n    'a')"),
        ("raise E, None", "raise E"),
        ("raise E, a, tb", "raise E(a).with_traceback(tb)"),
        ("raise E(a), None, tb", "raise E(a).with_traceback(tb)"),
        ("raise E, None, tb", "raise E().with_traceback(tb)"),
        ("raise t, v, tb", "raise (v if isinstance(v, t) else t(v)).with_traceback(tb)"),
        ("raise A or B, c", "raise (A or B)(c)"),
        ("try: a\nexcept (A, B), e: b", "try: a\nexcept (A, B) as e: b"),
        ("try: a\nexcept A, self.e: b", "try: a\nexcept A as error: self.e = error; b"),
        ("try: a\nexcept A, (n, s):\n  b", "try: a\nexcept A as error:\n  (n, s) = error.args\n  b"),
        ("try: a\nexcept A, e:\n  b\nf(e)", "try: a\nexcept A as error:\n  e = error\n  b\nf(e)"),
        ("try: a\nexcept A, e: b\nexcept B, e: f(e)", "try: a\nexcept A as e: b\nexcept B as e: f(e)"),
        ("try: a\nexcept A, e: b\nfor e in c: f(e)", "try: a\nexcept A as e: b\nfor e in c: f(e)"),
        ("def f():\n try: a\n except A, e: b\nf(e)", "def f():\n try: a\n except A as e: b\nf(e)"),
        ("True, False = 1, 0", "pass"),
    ],
)
def test_statements(before, after):
    check(before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a <> b, '<>'  # `<>`", "a != b, '<>'  # `<>`"),
        ("`a` + `b, c` + ``d``", "repr(a) + repr((b, c)) + repr(repr(d))"),
        ("assert`a`", "assert repr(a)"),
        ("0755, 0777L, 0xFFL, 0L, 10l, 00, 01.5, 07j, a07", "0o755, 0o777, 0xFF, 0, 10, 00, 01.5, 07j, a07"),
        (r"ur'\d', UR'\u00e9\d\''", r"r'\d', '\u00e9\\d\\\''"),
        (r"'C:\Users\new', u'\u00e9'", r"'C:\\Users\new', u'\u00e9'"),
        ("b'é'", r"b'\xc3\xa9'"),
        ("# coding: latin-1\nb'é'", "# coding: latin-1\n" + r"b'\xe9'"),
        ("1L.real", "1 .real"),
        ("'a' b'b'", "'a' 'b'"),
        ("f(a for a in b,)", "f(a for a in b)"),
    ],
)
def test_expressions(before, after):
    check(before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def f(a, (b, c)=d):  # why\n  e", "def f(a, b_c=d):  # why\n  b, c = b_c\n  e"),
        ("def f((a, (b, c))):\n  'doc'\n  e", "def f(a_b_c):\n  'doc'\n  a, (b, c) = a_b_c\n  e"),
        ("def f((a, b), (c)): a_b", "def f(a_b_, c): a, b = a_b_; a_b"),
        ("def f((a,)): a", "def f(items_a): (a,) = items_a; a"),
        ("f(lambda (k, v): g(v.k, k=k), k)", "f(lambda k_v: g(k_v[1].k, k=k_v[0]), k)"),
        ("lambda(a): a", "lambda a: a"),
        ("lambda (a, b): [a for a in b]", "lambda a_b: (lambda a, b: [a for a in b])(a_b[0], a_b[1])"),
    ],
)
def test_tuple_parameters(before, after):
    check(before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x.cuda(0, async = True)", "x.cuda(0, non_blocking = True)"),
        ("def f(async=0): x.cuda(async=async)", "def f(non_blocking=0): x.cuda(non_blocking=non_blocking)"),
        ("self.async = 1; f(self.async)", "self.non_blocking = 1; f(self.non_blocking)"),
        ("x.cuda(async=args.async)", 'x.cuda(non_blocking=getattr(args, "async"))'),
        ("f(async=1, b=2); kwargs['async']", "f(**{\"async\": 1}, b=2); kwargs['async']"),
        ("asyncio.async(a)", "asyncio.ensure_future(a)"),
        ("async def f(): await g(async=1)", "async def f(): await g(non_blocking=1)"),
        ("self.nonlocal = nonlocal", "self.nonlocal_ = nonlocal_"),
        ("print nonlocal", "print(nonlocal_)"),
        ("job.await()", "job.await_()"),
    ],
)
def test_names_that_became_keywords(before, after):
    check(before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("if a:\n        b\n\t# c\n\td = '''\n\te'''", "if a:\n        b\n        # c\n        d = '''\n\te'''"),
        ("if a:\n    if b:\n\tc\n    \td", "if a:\n    if b:\n        c\n        d"),
        ("if a:\n\tb\n\tc\n        d", "if a:\n\tb\n\tc\n\td"),
        ("if a:\n    if b:\n\tprint \\\n\t  c", "if a:\n    if b:\n        print(\n          c)"),
        ("if a:\n  def f((b, c)):\n\td", "if a:\n  def f(b_c):\n        b, c = b_c\n        d"),
        ("if a:\n\tprint b\nif c:\n    d", "if a:\n\tprint(b)\nif c:\n    d"),
    ],
)
def test_tabs(before, after):
    check(before, after)


def test_each_place_is_one_repair_and_all_tabs_are_one():
    text = "if a:\n    if b:\n\tprint 1L\n\tc\n"
    assert sorted(text[repair.offset :].split()[0] for repair in python2_repairs(text)) == ["1L", "print", "print"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("print a\n", True),
        ("x.cuda(async=True)\n", False),
        ("if a:\n\tb\n        c\n", False),
        ("print a\nb = f'{a}'\n", False),
        ("print a\nprint(a, end='')\n", False),
    ],
)
def test_what_shows_python2(text, expected):
    assert python2_repairs(text)
    assert any(repair.is_conclusive for repair in python2_repairs(text)) is expected


@pytest.mark.parametrize("text", ["def f(:\n", "print 'a\n", "print a,,\n", "raise ,\n", "(" * 5000, "lambda (): 1\n"])
def test_broken_code_is_left_to_the_parser(text):
    assert python2_repairs(text) == []


def test_an_indent_continued_by_a_backslash_is_python3():
    assert python2_repairs("if a:\n\t\\\nb\n        c\n") == []


def test_a_nonlocal_statement_may_name_print():
    assert find_repairs("nonlocal print\n") == []


@pytest.mark.parametrize("module", ["argparse.py", "asyncio/tasks.py", "dataclasses.py", "tokenize.py"])
def test_the_tokens_of_python3_call_for_no_repair(module):
    assert find_repairs(load(Path(sysconfig.get_path("stdlib"), module)).text) == []
