"""A rule's docstring is its manual page, and its examples run."""

import re

import pytest

from gradfix.codemods import all_rules

each_rule = pytest.mark.parametrize(
    "rule", [each for each in all_rules() if each.code != "GF002" and not each.needs_a_run], ids=lambda r: r.name
)


def examples(rule):
    """Each example's file, flags, code, and result (None for a report): Before, in `file.py`, with `--flag`:"""
    label = r"^(Before|After|Example)(?:, in `([^`]*)`)?(?:, with `([^`]*)`)?:"
    blocks = re.findall(rf"{label}\n\n```python\n(.*?)^```", rule.page, re.M | re.S)
    for (label, name, flags, code), following in zip(blocks, [*blocks[1:], None], strict=True):
        if label != "After":
            yield name or "main.py", flags.split(), code, following[3] if label == "Before" else None


@each_rule
def test_examples_do_what_the_page_says(rule, project):
    found = list(examples(rule))
    assert found
    for name, code in re.findall(r"^Given `([^`]*)`:\n\n```\w+\n(.*?)^```", rule.page, re.M | re.S):
        project.write(code, name)
    for name, flags, before, after in found:
        project.write(before, name)
        assert rule.code in project.codes("--select", rule.code, *flags)
        assert project.fix("--select", rule.code, *flags).read(name) == (after or before)


@each_rule
def test_page_opens_with_one_sentence(rule):
    assert rule.summary.endswith(".")
    assert rule.page.startswith(f"{rule.summary}\n\n")


def test_codes_and_names_are_unique():
    words = [word for each in all_rules() for word in (each.code, each.name)]
    assert len(words) == len(set(words))
