"""The walker, the def-use graph and the resolvers, asked directly."""

import ast

import pytest
from support import module_of

from gradfix.analysis.graph import Mark, comes_from, follow, goes_to, invocations, possible_callees, walker
from gradfix.analysis.limits import MOST_BINDINGS
from gradfix.analysis.syntax import CUT_SHORT, Site, always_precedes, facts_at, may_follow, per_round


def probed(source):
    """The argument of the call `probe(...)`."""
    module = module_of(source)
    return Site(module, module.calls("probe")[0].args[0])


def made(source):
    """The call `make()`."""
    module = module_of(source)
    return Site(module, module.calls("make")[0])


def texts(places):
    return sorted(place.module.source(place.node) for place in places)


LAYER = "import torch\nclass Net(torch.nn.Module):\n"


@pytest.mark.parametrize(
    ("source", "ends", "is_complete"),
    [
        ("a = 1\nb = a if c() else 2\nprobe(b)", ["1", "2"], True),
        ("a, (b, c) = 1, (2, 3)\nprobe(c)", ["3"], True),
        ("d = {'a': 1, 'b': 2}\nd['a'] = 3\nprobe(d['a'])", ["1", "3"], True),
        ("xs = [1]\nxs.append(2)\nfor i, x in enumerate(xs):\n  probe(x)", ["1", "2"], True),
        ("def f(x=1):\n  probe(x)\nf()\nf(x=2)", ["1", "2"], True),
        ("def f(flag):\n  if flag:\n    return 1\n  return 2\nprobe(f(False))", ["2"], True),
        ("class C:\n  def __init__(self, x):\n    self.x = x\n  def f(self):\n    probe(self.x)\nC(1)", ["1"], True),
        ("x = 1\nwhile c:\n  y = x\n  x = y\nprobe(x)", ["1"], True),
        ("a, *rest = 1, 2\nprobe(rest[0])", ["1", "2"], True),
        ("xs = [1]\nprobe(xs[:][0])", ["1"], True),
        ("xs = ModuleList([1])\nxs.append(2)\nxs.add_module('c', 3)\nfor x in xs:\n  probe(x)", ["1", "2", "3"], True),
        ("x = 1\nif c() and (x := 2):\n  pass\nprobe(x)", ["1", "2"], True),
        ("def f():\n  x = 1\n  def g():\n    nonlocal x\n    x = 2\n  probe(x)", ["1", "2"], True),
        ("def f(x):\n  probe(x)", ["x"], False),
        ("def f(x):\n  probe(x)\nf(1)\nregister(f)", ["1"], False),
        ("d = {'a': 1}\nd.update(other)\nprobe(d['a'])", ["1", "other"], False),
    ],
)
def test_where_a_value_comes_from(source, ends, is_complete):
    trail = comes_from(probed(source))
    assert (texts(trail.ends), trail.is_complete) == (ends, is_complete)


@pytest.mark.parametrize(
    ("source", "lines", "is_complete"),
    [
        ("x = make()\nx.a\nx = 1\nx.b", [2], True),
        ("x = make()\nx += 1", [2], True),
        ("def f():\n  x = make()\n  x += 1", [3], True),
        ("class C:\n  def f(self):\n    self.x = make()\n  def g(self):\n    self.x += 1", [5], True),
        ("a, b = make(), 1\na.x\nb.x", [2], True),
        ("def f(*items):\n  items[0].x\nf(make())", [2], True),
        ("def f():\n  return 1, make()\na, b = f()\na.x\nb.x", [5], True),
        ("x: int = make()\nx.a", [2], True),
        ("(x := make())\nx.a", [1, 2], True),
        ("def f():\n  return make()", [2], False),
        ("def f():\n  yield make()", [2], False),
    ],
)
def test_where_a_value_goes(source, lines, is_complete):
    trail = goes_to(made(source))
    assert (sorted(end.node.lineno for end in trail.ends), trail.is_complete) == (lines, is_complete)


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("def f(): pass\ng = f\nprobe(g())", 1),
        ("class C:\n  def __init__(self): pass\nprobe(C())", 2),
        ("class A:\n  def f(self): pass\nclass B(A):\n  def f(self):\n    probe(super().f())", 2),
        (f"{LAYER}  def forward(self): pass\nnet = torch.nn.DataParallel(Net()).cuda()\nprobe(net())", 3),
        ("import torch\nclass F(torch.autograd.Function):\n  def forward(ctx): pass\nf = F.apply\nprobe(f())", 3),
        ("from functools import partial\ndef f(a): pass\ng = partial(f, 1)\nprobe(g())", 2),
        ("def f(): pass\ndef run(g):\n  probe(g())\nrun(f)", 1),
    ],
)
def test_what_a_call_runs(source, line):
    assert [callee.function.node.lineno for callee in possible_callees(*probed(source))] == [line]


def test_the_calls_of_a_method_are_those_on_its_own_instances():
    module = module_of("""
        class A:
            def run(self): pass
            def twice(self): self.run()
        class B(A): pass
        class Other:
            def run(self): pass
        B().run()
        Other().run()
        A.run(B())
    """)
    calls = invocations(Site(module, module.nodes(ast.FunctionDef)[0]))
    assert sorted(call.call.lineno for call in calls) == [3, 7, 9]


def test_a_walk_that_runs_out_of_steps_proves_nothing(monkeypatch):
    value = probed("x = 1\n" + "x = x\n" * 20 + "probe(x if c else 2)")
    assert comes_from(value).proves(lambda end: isinstance(end.node, ast.Constant))
    assert not value.project.consulted & CUT_SHORT
    monkeypatch.setattr(walker, "MOST_STEPS", 10)
    assert not comes_from(value).proves(lambda end: isinstance(end.node, ast.Constant))
    assert value.project.consulted & CUT_SHORT


def test_a_walk_visits_a_cycle_once_and_keeps_the_route():
    module = module_of("a, b, c")
    a, b, c = (Site(module, name) for name in module.nodes(ast.Name))
    trail = follow([a], {a: [b], b: [a, c], c: [b, Mark.END]}.get)
    assert (trail.ends, trail.route_to(c), trail.is_complete) == ([c], [a, b, c], True)


def test_an_answer_that_rests_on_a_cycle_is_not_kept():
    @per_round(on_cycle=frozenset())
    def reach(module, name):
        return reach(module, {"a": "b", "b": "a"}[name]) | {name}

    module = module_of("pass")
    assert reach(module, "a") == reach(module, "b") == {"a", "b"}


@pytest.mark.parametrize(
    ("source", "can_follow", "must_follow"),
    [
        ("first\nsecond", True, True),
        ("second\nfirst", False, False),
        ("while c:\n  second\n  first", True, False),
        ("if c:\n  first\nelse:\n  second", False, False),
        ("if c:\n  first\nsecond", True, False),
        ("with c:\n  first\nif c:\n  second", True, True),
        ("def f():\n  if c:\n    first\n    return\n  second", False, False),
    ],
)
def test_the_order_of_two_places(source, can_follow, must_follow):
    module = module_of(source)
    first, second = module.names("first", "second")
    assert may_follow(module, first, second) is can_follow
    assert always_precedes(module, module.statement_of(first), second) is must_follow


def test_what_is_known_at_a_place():
    place = probed("def f():\n  assert a\n  if b is not None:\n    return\n  if not c:\n    probe(1)\n  assert d")
    assert facts_at(*place) == {("a", True), ("b is None", True), ("c", False)}


def test_a_chain_of_questions_that_is_too_deep_is_cut_short():
    @per_round(on_cycle=0)
    def depth(module, left):
        return left and 1 + depth(module, left - 1)

    module = module_of("pass")
    assert depth(module, 50) == 50 and not module.project.consulted & CUT_SHORT
    assert depth(module, 5000) < 5000 and module.project.consulted & CUT_SHORT


def test_a_walk_loses_sight_of_a_tangled_variable():
    source = "x = make()\n" + "if c():\n  x = x * 2\n" * (MOST_BINDINGS + 1) + "probe(x)"
    assert not comes_from(probed(source)).is_complete
    assert not goes_to(made(source)).is_complete


def test_many_choices_with_few_reads_are_followed():
    source = "x = 0\n" + "if c():\n  x = 1\n" * (MOST_BINDINGS + 1) + "probe(x)"
    assert comes_from(probed(source)).proves(lambda end: isinstance(end.node, ast.Constant))
