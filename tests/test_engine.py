import ast
from dataclasses import replace
from textwrap import indent

import pytest

import gradfix
from gradfix import config
from gradfix.analysis.syntax import Project
from gradfix.codemods import all_rules
from gradfix.codemods.rule import Diagnostic, Rule
from gradfix.engine import batches, planning
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import rename
from gradfix.rewrite.statements import remove_statements


@pytest.fixture
def plan_with(project, monkeypatch):
    def run(source, check):
        rules = [*(each for each in all_rules() if each.code < "GF1"), Rule("GF900", "trial", check)]
        monkeypatch.setattr(config, "all_rules", lambda: rules)
        project.write(source)
        return gradfix.plan(["main.py"])

    return run


def renaming(pairs):
    return lambda module: [
        Diagnostic(node, old, Fix.safe(rename(module, node, new))) for old, new in pairs for node in module.names(old)
    ]


def test_later_rounds_are_placed_in_the_file_on_disk(plan_with):
    plan = plan_with("long_name = 1; a\n", renaming([("long_name", "n"), ("a", "b"), ("b", "c")]))
    assert plan.changes[0].after == b"n = 1; c\n"
    assert [(each.message, each.column) for each in plan.findings] == [("long_name", 1), ("a", 16), ("b", 16)]


def test_a_fix_that_does_not_compile_is_dropped_and_reported(plan_with):
    plan = plan_with("a, b, c\n", renaming([("a", "x"), ("b", "def"), ("c", "z")]))
    assert plan.changes[0].after == b"x, b, z\n"
    assert [(each.fix, "would not compile" in each.message) for each in plan.remaining] == [("manual", True)]


@pytest.mark.parametrize("body", ["a = 1\nreturn b", "return (a,\nb)", "if a:\n    return b"])
def test_a_method_that_stops_compiling_is_noticed_among_untouched_ones(plan_with, body):
    method = "    def {}(self):\n" + indent(body, " " * 8) + "\n"
    source = "class C:\n" + method.format("f").replace("b", "c") + method.format("g") + "def h(): return c\n"
    plan = plan_with(source, renaming([("b", "(yield from await b)")]))
    assert not plan.changes and "would not compile" in plan.remaining[0].message


def test_a_large_project_gets_no_fix_that_an_earlier_one_makes_needless(project, monkeypatch):
    project.write("import torch\nsteps = torch.linspace(0, 1, 6 / 2)\n")
    small = gradfix.plan(["."])
    monkeypatch.setattr(Project, "is_large", True)
    assert gradfix.plan(["."]) == small
    assert b"(0, 1, 6 // 2)" in small.changes[0].after


def test_a_script_without_a_suffix_keeps_its_way_of_calling(project):
    legacy = "import torch\nclass F(torch.autograd.Function):\n    def forward(self, x):\n        return x * 2\n"
    project.write(legacy + "    def backward(self, grad):\n        return grad * 2\n", "ops.py")
    assert b"__call__" not in gradfix.plan(["."]).changes[0].after
    project.write("#!/usr/bin/env python\nfrom ops import F\nprint(F()(1))\n", "bin/train")
    (change,) = gradfix.plan(["."]).changes
    assert b"__call__" in change.after


def test_fixes_that_only_fail_together_take_turns(plan_with):
    def remove_calls(module):
        for call in module.calls("f"):
            yield Diagnostic(call, "", Fix.safe(remove_statements(module, module.statement_of(call))))

    assert plan_with("if a:\n    f()\n    f()\n", remove_calls).changes[0].after == b"if a:\n    pass\n"


def test_fixes_that_never_settle_are_reported(plan_with):
    plan = plan_with("a\n", renaming([("a", "b"), ("b", "a")]))
    assert "did not settle" in plan.remaining[0].message


def test_a_fix_is_not_split_at_the_edge_of_the_given_paths(plan_with, project):
    def across(module):
        outside = Edit(project.root / "other.py", 0, 1, ("b",))
        return [Diagnostic(node, "", Fix.safe(rename(module, node, "b"), [outside])) for node in module.names("a")]

    project.write("a\n", "other.py")
    plan = plan_with("a\n", across)
    assert plan.changes == ()
    assert "outside the given paths" in plan.remaining[0].message


def test_a_file_is_checked_again_when_one_that_it_consulted_changes(plan_with, project):
    def follow_the_other_file(module):
        other = module.project.module(project.root / "other.py")
        yield from renaming([("a", "b")] if module is other else [("x", "y")] * bool(other.names("b")))(module)

    project.write("a\n", "other.py")
    plan_with("x\n", follow_the_other_file)
    assert [each.after for each in gradfix.plan(["."]).changes] == [b"y\n", b"b\n"]


@pytest.mark.parametrize(("word", "is_wanted"), [("a", False), ("b", True)])
def test_a_file_is_checked_again_when_a_word_that_it_searched_for_comes_or_goes(plan_with, project, word, is_wanted):
    def follow_the_word(module):
        is_due = bool(module.project.mentioning(word)) is is_wanted
        yield from renaming([("a", "b"), *[("x", "y")] * is_due])(module)

    project.write("a\n", "other.py")
    plan_with("x\n", follow_the_word)
    assert [each.after for each in gradfix.plan(["."]).changes] == [b"y\n", b"b\n"]


def test_a_rule_that_fails_becomes_a_finding(plan_with, monkeypatch):
    monkeypatch.delenv("GRADFIX_DEBUG")
    assert [each.code for each in plan_with("a\n", lambda module: 1 / 0).findings] == ["GF002"]


def test_processes_give_the_same_plan(project, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_SIZE", 50)
    monkeypatch.setattr(Project, "is_large", True)
    legacy = "import torch\nclass F(torch.autograd.Function):\n    def forward(self, x):\n        return x\n"
    for number in range(4):
        project.write(legacy, f"ops{number}.py")
        project.write(f"import numpy\nfrom ops{number} import F\nprint F()(numpy.int(1))\n", f"use{number}.py")
    alone = gradfix.plan(["."], gradfix.Settings(jobs=1))
    assert len(alone.changes) == 8
    assert gradfix.plan(["."], gradfix.Settings(jobs=3)) == alone


def test_checkouts_side_by_side_give_the_same_plan(tmp_path, monkeypatch):
    monkeypatch.setattr(planning, "_WORTH_A_POOL", 1)
    for name in "abc":
        (tmp_path / name / ".git").mkdir(parents=True)
        (tmp_path / name / "main.py").write_text("import numpy as np\nx = np.int(1)\n")
    alone = gradfix.plan([tmp_path])
    assert len(alone.changes) == 3
    assert gradfix.plan([tmp_path], gradfix.Settings(jobs=2)) == alone


def test_the_public_api_plans_without_writing(project):
    project.write("import numpy as np\nx = np.int(1)\n")
    (change,) = gradfix.plan([project.root]).changes
    assert change == replace(change, path=project.root / "main.py", before=project.read().encode())
    assert ast.unparse(ast.parse(change.after).body[-1]) == "x = int(1)"
    with pytest.raises(gradfix.GradfixError, match="missing"):
        gradfix.plan(["missing"])
