"""What a rule is: a function from a module to diagnostics, whose docstring is its manual page."""

import ast
import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from gradfix.analysis.syntax import Module
from gradfix.model import MANUAL, Fix


@dataclass(frozen=True)
class Diagnostic:
    """A place in the module being checked. `note` is a sentence for the summary."""

    node: ast.AST
    message: str
    fix: Fix = MANUAL
    note: str = ""


Check = Callable[[Module], Iterable[Diagnostic]]


class Turn(Enum):
    """When a rule is best run. Each also sees the final text, but a LATE one misses evidence that fixes erase."""

    USUAL = auto()
    AFTER_FIXES = auto()  # it tidies up after fixes, so it also runs straight after each round
    LATE = auto()  # it is costly and seldom fixes anything, so it waits until the others are done


@dataclass(frozen=True, eq=False)
class Rule:
    code: str
    name: str
    check: Check
    triggers: tuple[str, ...] = ()
    default: bool = True
    exclusive: bool = False
    turn: Turn = Turn.USUAL

    @cached_property
    def _trigger_words(self) -> list[tuple[str, str]]:
        return [(max(re.split(r"\W", trigger), key=len), trigger) for trigger in self.triggers]

    def is_triggered(self, text: str, vocabulary: str) -> bool:
        for word, trigger in self._trigger_words:
            if word in vocabulary and (word == trigger or trigger in text):
                return True
        return not self.triggers

    @property
    def page(self) -> str:
        """The rule's manual page, in Markdown."""
        return inspect.getdoc(self.check) or ""

    @property
    def needs_a_run(self) -> bool:
        """Whether it finds nothing in the source alone."""
        return self.code.startswith("GF4")

    @property
    def summary(self) -> str:
        return self.page.partition("\n")[0]


def rule(
    code: str,
    name: str,
    triggers: Iterable[str] = (),
    default: bool = True,
    exclusive: bool = False,
    turn: Turn = Turn.USUAL,
) -> Callable[[Check], Rule]:
    """Declare a rule.

    It is run only on files that hold one of the `triggers` strings, if it has any. A rule that is not `default` must be
    selected by its full code or name. Other rules' fixes wait a round in the files that an `exclusive` rule changes.
    """
    return lambda check: Rule(code, name, check, tuple(triggers), default, exclusive, turn)
