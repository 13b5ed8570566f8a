"""Which PyTorch the code was written for, where the same code means different things in different releases."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from gradfix.analysis.age.pins import Release, pinned_release
from gradfix.analysis.syntax import Module, Project, per_round, per_run
from gradfix.model import MANUAL, Edit, Fix

# Each pattern starts with a literal, which keeps a search of every file fast.
_SIGNS = {
    "0.1": (r"retain_variables\s*=",),
    "0.3": (r"volatile\s*=\s*(?!False)\w", r"loss\w*\.data(?:\.cpu\(\))?\[0\]", r"\.reinforce\("),
    "variable": (r"from torch\.autograd import [^\n]*\bVariable\b", r"autograd\.Variable\("),
    "legacy": (
        r"torch\.utils\.ffi",
        r"size_average\s*=\s*False",
        r"cuda\([^)\n]*async\s*=",
        r"print ['\"]",
        r"xrange\(",
        r"Function\):\n(?:(?:[ \t][^\n@]*)?\n)*?[ \t]+def forward\(self\b",
    ),
    "0.2": (r"keepdim",),
    "0.4": (
        r"\.item\(\)",
        r"torch\.(?:no_grad|device|tensor)\(",
        r"init\.\w+_\(",
        r"requires_grad_\(",
        r"align_corners",
    ),
    "modern": (
        r"torch\.(?:linalg|amp|cuda\.amp|compile|inference_mode|autocast|fx)\b",
        r"rounding_mode",
        r"weights_only",
    ),
}
_OLD_SIGNS = frozenset({"0.1", "0.3", "variable", "legacy"})


@dataclass(frozen=True)
class Age:
    """The release is stated by a flag or a pin, or else suggested by idioms, which then allow none before `oldest`."""

    release: Release
    is_stated: bool = False
    oldest: Release | None = None

    @property
    def version(self) -> str:
        return "{}.{}".format(*self.release)

    @property
    def note(self) -> str:
        """A sentence for the summary, since a later run may no longer see why the code looks old."""
        if self.is_stated:
            return ""
        return (
            "Some findings rest on old idioms, which `--write` removes, so a later run may not repeat them. "
            f"If the code was written for PyTorch {self.version}, pass `--from-torch {self.version}` from now on."
        )

    def explain(self, message: str) -> str:
        return (
            message if self.is_stated else f"{message} If the code is that old, run with `--from-torch {self.version}`."
        )

    def fix(self, edits: Iterable[Edit]) -> Fix:
        return Fix.safe(edits) if self.is_stated else MANUAL


def age_of(module: Module) -> Age | None:
    """None for modern code."""
    project = module.project
    stated = project.settings.from_torch or _nearest_pin(project, module.path.parent)
    return Age(stated, is_stated=True) if stated else _suggested_age(project)


def age_before(module: Module, change: Release) -> Age | None:
    """The code's age, if it is or looks older than the release that changed something."""
    age = age_of(module)
    return age if age and age.release < change else None


@per_round()
def _nearest_pin(project: Project, folder: Path) -> Release | None:
    is_top = folder == project.root or not folder.is_relative_to(project.root)
    return pinned_release(folder) or (None if is_top else _nearest_pin(project, folder.parent))


@per_run
def _suggested_age(project: Project) -> Age | None:
    texts = [text for path in project.paths if "torch" in (text := project.text(path))]
    signs = [_signs_in(text) for text in texts]
    files = Counter(sign for each in signs for sign in each)
    # A maintained project keeps a few old idioms in its corners.
    if sum(bool(each & _OLD_SIGNS) for each in signs) <= files["modern"]:
        return None
    if files["0.1"] and not files["0.2"]:
        return Age((0, 1))
    if files["0.1"] or files["0.3"] or (files["variable"] and not files["0.4"]):
        return Age((0, 3), oldest=(0, 2) if files["0.2"] or files["0.4"] else (0, 1))
    return Age((1, 1))


def _signs_in(text: str) -> set[str]:
    return {sign for sign, patterns in _SIGNS.items() if any(_is_in_code(each, text) for each in patterns)}


def _is_in_code(pattern: str, text: str) -> bool:
    lines = (text[text.rfind("\n", 0, each.start()) + 1 : each.start()] for each in re.finditer(pattern, text))
    return any("#" not in before and ">>>" not in before for before in lines)
