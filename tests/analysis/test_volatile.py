"""The conditions under which a value is volatile."""

import pytest
from support import module_of

from gradfix.analysis.volatile.conditions import condition_of, translated


@pytest.mark.parametrize(
    ("flag", "passed", "expected"),
    [
        ("mode == 'test'", "'test'", True),
        ("mode != 'train'", "'train'", False),
        ("mode not in ('train', 'tune')", "'test'", True),
        ("mode is not None", "args.mode", "args.mode is not None"),
        ("not mode == 'train'", "phase", "phase != 'train'"),
        ("mode == 'test'", "choose()", None),
    ],
)
def test_a_condition_in_the_terms_of_a_caller(flag, passed, expected):
    module = module_of(f"{flag}\n{passed}")
    test, argument = (statement.value for statement in module.tree.body)
    found = translated(condition_of(module, test), module, lambda name: argument)
    assert getattr(found, "text", found) == expected
