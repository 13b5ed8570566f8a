"""The calls that an old release of PyTorch lacks, which show that a pin of that release is out of date."""

import ast
from collections import defaultdict
from pathlib import Path

from gradfix.analysis.age.compatibility import is_fallback
from gradfix.analysis.age.libraries import library_mentions
from gradfix.analysis.age.packages import import_links
from gradfix.analysis.age.pins import MAINTAINED, Release, bounds_at
from gradfix.analysis.age.readme import advises_maintained_release
from gradfix.analysis.names import is_torch_call, qualified_name
from gradfix.analysis.syntax import Module, Project, per_round, per_run
from gradfix.analysis.values import Kind, values_of

_ROWS = [line.split("\t") for line in Path(__file__).with_name("introduced.tsv").read_text("utf-8").splitlines()]


def _listed(wanted: str) -> dict[str, Release]:
    rows = [(release.partition("."), names.split()) for kind, release, names in _ROWS if kind == wanted]
    return {name: (int(major), int(minor)) for (major, _, minor), names in rows for name in names}


INTRODUCED = {f"torch.{name}": release for name, release in _listed("name").items()}
# A keyword counts in a call of PyTorch. No other library has the words, so they count on any object.
_KEYWORDS, _WORDS = _listed("keyword"), _listed("word")
# Any other function came together with the tensor's method of that name.
_OLDER_AS_METHOD = {"torch.permute", "torch.unflatten"}
# The `match` statement needs Python 3.10, on which no older PyTorch runs.
_MATCH = {"case": (1, 11)}
# With a requirement of one of these releases, no old PyTorch can be installed.
_COMPANIONS = {"python": (3, 10), "torchvision": (0, 8), "numpy": (2, 0)}


@per_run
def outdated_pins(project: Project) -> frozenset[Path | None]:
    """The folders whose pin of PyTorch is older than a call in their code, or than what else they require."""
    found = set[Path | None]()
    for path in project.paths:
        _, pin, folder, _ = bounds_at(project, path.parent, "torch")
        if not pin or not folder or folder in found:
            continue
        if needs_newer(project, path, pin) or _is_overtaken(project, folder, pin):
            found.add(folder)
    return frozenset(found)


@per_round()
def _is_overtaken(project: Project, folder: Path, pin: Release) -> bool:
    oldest = {name: bounds_at(project, folder, name) for name in _COMPANIONS}
    is_required = any(
        bounds.folder == folder and (bounds.oldest or (0, 0)) >= _COMPANIONS[name] for name, bounds in oldest.items()
    )
    return pin < MAINTAINED and (is_required or advises_maintained_release(folder) or _is_used_anew(project, folder))


def _is_used_anew(project: Project, folder: Path) -> bool:
    """Whether code around the folder requires a recent release, and imports from it."""
    if folder == project.root or (bounds_at(project, folder.parent, "torch").oldest or (0, 0)) < MAINTAINED:
        return False
    importers = [link.importer for link in import_links(project) if link.imported.is_relative_to(folder)]
    return not all(importer.is_relative_to(folder) for importer in importers)


def needs_newer(project: Project, path: Path, pin: Release) -> bool:
    names = _newer_names(project, pin).get(path)
    module = project.module(path) if names else None
    if not module or not names:
        return False
    if names & _MATCH.keys() and module.nodes(ast.Match):
        return True
    calls = [(call, given) for call in module.nodes(ast.Call) for given in call.keywords if given.arg in names]
    given = [node for call, node in calls if node.arg in _WORDS or is_torch_call(module, call)]
    members = [node for node in module.attributes(*(names & _WORDS.keys())) if not qualified_name(module, node)]
    methods = [node for node in module.nodes(ast.FunctionDef) if node.name == "setup_context" and node.name in names]
    written = [*given, *members, *methods, *_tensor_calls(module, names - _OLDER_AS_METHOD)]
    return any(library_mentions(module, names)) or not all(is_fallback(module, node) for node in written)


def _tensor_calls(module: Module, names: set[str]) -> list[ast.Attribute]:
    found = module.attributes(*sorted(name.removeprefix("torch.") for name in names if name.count(".") == 1))
    called = [method for method in found if module.call_of(method) and not qualified_name(module, method)]
    return [method for method in called if values_of(module, method.value).certainly(Kind.TENSOR)]


@per_round()
def _newer_names(project: Project, pin: Release) -> dict[Path, set[str]]:
    """For each file, the names and keywords from after the release that it seems to mention."""
    found = defaultdict(set)
    for name, since in (INTRODUCED | _KEYWORDS | _WORDS | _MATCH).items():
        for path in project.mentioning(name.rpartition(".")[2]) if since > pin else ():
            found[path].add(name)
    return found
