"""A short, seeded run of the fuzzer. Its checks assert what the lexer and the splicer promise."""

import random
import runpy
from pathlib import Path

import pytest

FUZZER = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "fuzz.py"))


@pytest.mark.parametrize(
    ("make", "check", "rounds"), [("make_source", "check_source", 3000), ("make_notebook", "check_notebook", 1500)]
)
def test_mutated_input_keeps_every_promise(make, check, rounds):
    rng = random.Random(0)
    for _ in range(rounds):
        FUZZER[check](FUZZER[make](rng))
