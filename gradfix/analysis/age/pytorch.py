"""Which PyTorch the code was written for, where the same code means different things in different releases."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from gradfix.analysis.age.newer_calls import outdated_pins
from gradfix.analysis.age.pins import MAINTAINED, Release, bounds_of
from gradfix.analysis.syntax import Module, Project, per_run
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
_PROSE = re.compile(
    r"""#.*|"{3}(?s:.*?)"{3}|'{3}(?s:.*?)'{3}|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'"""
)
# No code has changed its meaning since this release.
_LAST_CHANGE = (1, 13)


@dataclass(frozen=True)
class Age:
    """The release is stated by a flag or a pin, or else suggested: by a pin that newer calls contradict, or by idioms.

    Idioms allow no release before `oldest`.
    """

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
    """None for modern code. A flag outranks a pin, and a pin outranks idioms."""
    project = module.project
    if project.settings.from_torch:
        return Age(project.settings.from_torch, is_stated=True)
    oldest, pin, folder = bounds_of(module, "torch")
    if pin:
        return Age(pin, is_stated=pin >= _LAST_CHANGE or folder not in outdated_pins(project))
    return None if oldest and oldest >= MAINTAINED else _suggested_age(project)


def is_old(module: Module) -> bool:
    """Whether the code shows its age, in any way."""
    return age_before(module, MAINTAINED) is not None


def age_before(module: Module, change: Release) -> Age | None:
    """The code's age, if it is or looks older than the release that changed something."""
    age = age_of(module)
    return age if age and age.release < change else None


@per_run
def _suggested_age(project: Project) -> Age | None:
    documents = [project.draft(path).document for path in project.paths]
    signs = [_signs_in(document.text) for document in documents if document and "torch" in document.text]
    files = Counter(sign for found in signs for sign in found)
    # A maintained project keeps a few old idioms in its corners.
    if sum(bool(found & _OLD_SIGNS) for found in signs) <= files["modern"]:
        return None
    if files["0.1"] and not files["0.2"]:
        return Age((0, 1))
    if files["0.1"] or files["0.3"] or (files["variable"] and not files["0.4"]):
        return Age((0, 3), oldest=(0, 2) if files["0.2"] or files["0.4"] else (0, 1))
    return Age((1, 1))


def _signs_in(text: str) -> set[str]:
    """The text is searched, not parsed, since most files need no tree."""
    mentioned = [(sign, found) for sign, patterns in _SIGNS.items() for found in patterns if re.search(found, text)]
    code = _PROSE.sub(lambda prose: "" if prose[0][0] == "#" else '""', text) if mentioned else ""
    return {sign for sign, pattern in mentioned if re.search(pattern, code)} if "torch" in code else set()
