"""Which PyTorch the code was written for, where the same code means different things in different releases."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from gradfix.analysis.age.history import files_without_history, release_in_history
from gradfix.analysis.age.newer_calls import needs_newer, outdated_pins
from gradfix.analysis.age.pins import MAINTAINED, Release, bounds_at, bounds_of, requires_at_least
from gradfix.analysis.age.readme import release_in_readme
from gradfix.analysis.age.records import record_in
from gradfix.analysis.syntax import Module, Project, per_round, per_run
from gradfix.model import MANUAL, Edit, Fix

# Each pattern starts with a literal, which keeps a search of every file fast.
_SIGNS = {
    "0.1": (r"retain_variables\s*=",),
    "0.3": (r"volatile\s*=\s*(?!False)\w", r"loss\w*\.data(?:\.cpu\(\))?\[0\]", r"\.reinforce\("),
    "variable": (r"from torch\.autograd import [^\n]*\bVariable\b", r"autograd\.Variable\("),
    "wrapper": (r"Variable(?:[(:)]| as )",),
    "wrappers": (r"Variable[(:)].*\n(?s:.*?)Variable[(:)]",),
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
        r"\.(?:item\(\)|to\([\w.]*device\b)",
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
# Comments, strings, and the `item` that unpacks a dictionary which NumPy saved.
_PROSE = re.compile(
    r"""#.*|"{3}(?s:.*?)"{3}|'{3}(?s:.*?)'{3}|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'"""
    r"|(?:np|numpy)\.load\((?:[^()\n]|\([^()\n]*\))*\)\.item\(\)"
)
# No code has changed its meaning since this release.
_LAST_CHANGE = (1, 13)


@dataclass(frozen=True)
class Age:
    """A release that `is_stated` allows safe fixes. Idioms only suggest one, as does what newer calls contradict.

    A flag, a pin or the README name the release, which then `is_exact`. Otherwise it may be as old as `oldest`, and
    the history may prove that it is no newer than `newest`.
    """

    release: Release
    is_stated: bool = False
    oldest: Release | None = None
    is_exact: bool = False
    newest: Release | None = None
    source: str = ""
    # The only sign is an unused import, a pin that binds no plain install, or a README's aside. That allows a report.
    is_faint: bool = False
    # The only signs are as few old idioms as a port leaves behind. That is no ground to change what runs today.
    is_leftover: bool = False

    @property
    def version(self) -> str:
        return "{}.{}".format(*self.release)

    @property
    def note(self) -> str:
        """A sentence for the summary."""
        if self.is_stated:
            return ""
        return (
            "Some findings rest on how old the code looks. "
            f"If it was written for PyTorch {self.version}, pass `--from-torch {self.version}` to have them fixed."
        )

    def explain(self, message: str) -> str:
        advice = f"If the code is that old, run with `--from-torch {self.version}`."
        return message if self.is_stated else f"{message} {advice}"

    def fix(self, edits: Iterable[Edit]) -> Fix:
        return Fix.safe(edits) if self.is_stated else MANUAL


@per_round()
def age_of(module: Module) -> Age | None:
    """None for modern code. A flag outranks a pin, a pin the README and the history, and those the idioms."""
    project = module.project
    if project.settings.from_torch:
        return Age(project.settings.from_torch, is_stated=True, is_exact=True)
    oldest, pin, folder, is_binding = bounds_of(module, "torch")
    if pin and (is_binding or pin >= _LAST_CHANGE):
        return Age(pin, is_stated=pin >= _LAST_CHANGE or folder not in outdated_pins(project), is_exact=True)
    if oldest and oldest >= MAINTAINED and not pin:
        return None
    inferred, record = _inferred_age(project), record_in(module)
    if pin and not (inferred and inferred.is_stated):
        # The pin may be that of a paper or of an old platform, beside code that runs today.
        return Age(pin, is_exact=True, is_faint=not inferred or inferred.is_faint)
    if record.release and not (inferred and inferred.is_exact):
        return Age(record.release, oldest=record.oldest, is_leftover=not inferred or inferred.is_leftover)
    if inferred and oldest and inferred.release < oldest:
        inferred = replace(inferred, release=oldest, oldest=oldest, is_stated=False, is_exact=False)
    is_undated = inferred and inferred.newest and module.path in files_without_history(project)
    return replace(inferred, is_stated=False, newest=None) if inferred and is_undated else inferred


def is_old(module: Module, clearly: bool = False) -> bool:
    """Whether the code shows its age: in any way, or `clearly`, as a change of what may run today requires."""
    return bool((age := age_before(module, MAINTAINED)) and not age.is_faint and not (clearly and age.is_leftover))


@per_round()
def is_maintained(module: Module) -> bool:
    """Whether the code shows no age, and its project requires or uses a release that came after the old idioms."""
    return not age_before(module, MAINTAINED) and (
        requires_at_least(module, "torch", MAINTAINED) or _uses_recent_release(module.project)
    )


@per_run
def _uses_recent_release(project: Project) -> bool:
    major, minor = MAINTAINED
    return any(needs_newer(project, path, (major, minor - 1)) for path in project.paths)


@per_round()
def age_before(module: Module, change: Release) -> Age | None:
    """The code's age, if it is or looks older than the release that changed something."""
    age = age_of(module)
    if not age or age.release >= change:
        return None
    return replace(age, is_stated=age.newest < change) if age.newest else age


def is_stated_before(module: Module, change: Release) -> bool:
    """Whether a flag, a pin, the README or the history puts the code before the change."""
    return bool((age := age_before(module, change)) and age.is_stated)


def may_be_older_than(module: Module, change: Release) -> bool:
    """Whether the code shows its age, and nothing names a release that has the change."""
    age = age_of(module)
    return age is not None and age.release < (change if age.is_exact else MAINTAINED)


def is_younger_than(module: Module, change: Release) -> bool:
    """Whether the file cannot be from before a change: a later release is named, or it uses what came later."""
    age = age_of(module)
    if age and age.is_exact:
        return age.release >= change
    document = module.project.draft(module.path).document
    signs = _signs_in(document.text) if document else set()
    return "modern" in signs or ("0.4" in signs and change <= (0, 4))


def age_note(project: Project) -> str:
    """A sentence for the summary, if the README or the history has told the release."""
    oldest, pin, _, is_binding = bounds_at(project, project.root, "torch")
    is_open = not (project.settings.from_torch or (is_binding if pin else oldest and oldest >= MAINTAINED))
    age = _inferred_age(project) if is_open else None
    return f"{age.source} `--from-torch` names another release." if age and age.source else ""


@per_run
def _inferred_age(project: Project) -> Age | None:
    documents = [project.draft(path).document for path in project.paths]
    signs = [_signs_in(document.text) for document in documents if document and "torch" in document.text]
    if not signs:
        return None
    files = Counter(sign for found in signs for sign in found)
    # A maintained project keeps a few old idioms in its corners.
    idioms = _by_idioms(files) if sum(bool(found & _OLD_SIGNS) for found in signs) > files["modern"] else None
    (named, is_needed), dated = release_in_readme(project.root), release_in_history(project)
    if named and named < MAINTAINED and not (dated and dated[0] < named):
        if is_needed and not _is_contradicted(project, files, named):
            source = "The code is taken to be for PyTorch {}.{}, which the README names.".format(*named)
            return Age(named, is_stated=True, is_exact=True, source=source)
        if is_needed and (idioms or not files["modern"]):
            return _at_most(named, idioms)
        idioms = idioms or (None if files["modern"] else Age(named, is_faint=True, is_leftover=True))
    if not dated:
        return idioms
    newest, day = dated
    suggested = _at_most(newest, idioms)
    if _is_contradicted(project, files, newest):
        return suggested if idioms or not files["modern"] else None
    source = "The code is taken to be for PyTorch {}.{} or older, since it was last committed on {}.".format(
        *newest, day
    )
    return replace(suggested, is_stated=suggested.release == newest, newest=newest, source=source)


def _at_most(release: Release, age: Age | None) -> Age:
    return Age(max(min(release, age.release), age.oldest or (0, 0)), oldest=age.oldest) if age else Age(release)


def _is_contradicted(project: Project, files: Counter[str], release: Release) -> bool:
    """Whether the code uses what the release lacks: it was written for a later one, or has been ported since."""
    if (files["0.2"] and release < (0, 2)) or (files["0.4"] and release < (0, 4)):
        return True
    return any(needs_newer(project, path, release) for path in project.paths)


def _by_idioms(files: Counter[str]) -> Age:
    if files["0.1"] and not files["0.2"]:
        return Age((0, 1))
    count = sum(files[sign] for sign in ("0.1", "0.3", "legacy", "wrapper", "wrappers"))
    age = Age((1, 1), is_faint=not count, is_leftover=count <= (2 if files["0.4"] else 1))
    if files["0.1"] or files["0.3"] or (files["variable"] and not files["0.4"]):
        return replace(age, release=(0, 3), oldest=(0, 2) if files["0.2"] or files["0.4"] else (0, 1))
    return age


@lru_cache(maxsize=256)
def _signs_in(text: str) -> set[str]:
    """The text is searched, not parsed, since most files need no tree."""
    mentioned = [(sign, found) for sign, patterns in _SIGNS.items() for found in patterns if re.search(found, text)]
    code = _PROSE.sub(lambda prose: "" if prose[0][0] == "#" else '""', text) if mentioned else ""
    return {sign for sign, pattern in mentioned if re.search(pattern, code)} if "torch" in code else set()
