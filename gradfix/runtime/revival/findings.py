"""What a revival leaves for a person: the error that stops the script, and the faults that its run showed."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from gradfix.analysis.syntax import Project
from gradfix.codemods.runs import errors
from gradfix.model import Finding
from gradfix.runtime.crashes import caught_errors, explain_crash
from gradfix.runtime.faults import Fault
from gradfix.runtime.findings import finding_at, is_waived
from gradfix.runtime.observations import Line
from gradfix.runtime.revival.attempts import Attempt, summary_of
from gradfix.runtime.revival.remedies import MISSING_DATA
from gradfix.runtime.revival.rounds import Request
from gradfix.runtime.tracing import faults_in
from gradfix.runtime.wording import counted, location, shown_path

# The packages that are installed under another name than they are imported.
_DISTRIBUTIONS = {
    "attr": "attrs", "Bio": "biopython", "bs4": "beautifulsoup4", "cv2": "opencv-python", "dateutil": "python-dateutil",
    "faiss": "faiss-cpu", "git": "GitPython", "google": "protobuf", "PIL": "pillow", "pkg_resources": "'setuptools<81'",
    "progressbar": "progressbar2", "skimage": "scikit-image", "sklearn": "scikit-learn", "yaml": "pyyaml",
}  # fmt: skip
_BUILDERS = ("create_extension", "cythonize", "CUDAExtension", "CppExtension", "ext_modules")


def failure_finding(attempt: Attempt, request: Request) -> Finding | None:
    """At the user's own line, in the code as the plan leaves it."""
    script = request.script.path or _main_file(request.script.command[1])
    line = next(iter(attempt.frames), None) or (Line(script, 1) if script else None)
    if line is None or not attempt.has_failed:
        return None
    code, advice = _diagnosis(attempt, request)
    scene = attempt.scene
    values = scene.described_values() if scene and code == "GF400" else ""
    caught = " The script then ends as if all were well." * (not attempt.run.failed)
    message = f"{attempt.summary.rstrip('.')}.{caught}" + f" Here {values}." * bool(values) + f" {advice}"
    return finding_at(line, code, message, _project(attempt, line.path))


def _main_file(module: str) -> Path | None:
    path = Path(*module.split(".")).resolve()
    return next(filter(Path.is_file, (path.with_suffix(".py"), path / "__main__.py")), None)


def _diagnosis(attempt: Attempt, request: Request) -> tuple[str, str]:
    message = attempt.error.message if attempt.error else ""
    if commands := _build_commands(attempt, _unbuilt_names(attempt, message)):
        is_ported = any(change.is_new for change in attempt.proposal.plan.changes)
        when = ", once the changes are written" * is_ported
        return "GF401", f"If that is one of the project's extensions, build it first{when}: {commands}."
    if missing := re.match(r"ModuleNotFoundError: No module named '(\w+)'", message):
        command = f"{shlex.quote(request.script.python)} -m pip install {_DISTRIBUTIONS.get(missing[1], missing[1])}"
        return "GF401", f"The package is not installed; check its name in the project's README, and run `{command}`."
    if re.search(MISSING_DATA, message):
        return "GF402", "Data is missing; gradfix downloads nothing. Get it as the project's README says."
    if attempt.run.failure != message and attempt.run.ending == "crashed":
        return "GF400", attempt.run.failure.removeprefix(message).strip()
    advice = [known.advice for known in errors.known_as(message) if known.advice]
    return "GF400", advice[0] if advice else "Repair this, and run `gradfix revive` again."


def _unbuilt_names(attempt: Attempt, message: str) -> list[str]:
    """What a build script would call the thing that failed to import, or a package on the way to it."""
    if not re.match("ImportError|ModuleNotFoundError", message):
        return []
    # A package that an earlier build left fails inside, on `torch.utils.ffi` or on its missing library.
    for path, _ in attempt.frames[:1]:
        if path.name == "__init__.py" and re.search(r"torch\.utils\.ffi|is not built", message):
            return [path.parent.name]
    if missing := re.search(r"No module named '([\w.]+)'", message):
        return missing[1].split(".")[-2:]
    return re.findall(r"cannot import name '(\w+)' from '(?:[\w.]+\.)?_ext'", message)


def _build_commands(attempt: Attempt, words: list[str]) -> str:
    """Those of the build scripts that hold one of the words."""
    scripts = {
        path
        for project in attempt.proposal.projects
        for builder in _BUILDERS
        for path in project.mentioning(builder)
        if any(path in project.mentioning(word) for word in words) and "def create_extension" not in project.text(path)
    }
    commands = [
        f"`cd {shlex.quote(shown_path(Line(path.parent, 0)))} && python {path.name}"
        + " build_ext --inplace" * (path.name == "setup.py") + "`"
        for path in sorted(scripts)
    ]  # fmt: skip
    return ", ".join(commands)


def fault_findings(attempt: Attempt, request: Request) -> Iterator[Finding]:
    """The faults that `trace` knows, and the errors that the script swallowed."""
    run = attempt.run
    faults = faults_in(run)
    if run.failed:
        faults += explain_crash(run, faults) or ()
    elif not request.script.is_test_run:
        faults += caught_errors(run)
    placed = [(fault.line, fault.rule or "GF403", _message(attempt, fault)) for fault in faults if fault.line]
    for handler, count, error, _ in run.caught:
        # A handler beside the very statement that failed is a fallback for another release.
        is_fallback = bool(error.line and error.line.path == handler.path and handler.number - error.line.number == 1)
        if error is not attempt.error and error.scenes and not is_fallback and _is_worth_a_look(error.message, attempt):
            where = location(Line(attempt.real(handler.path), handler.number))
            message = (
                f"{summary_of(error.message).rstrip('.')}. The handler at {where} hid that {counted(count, 'time')}."
            )
            placed.append((Line(Path(error.scenes[0]["place"][0]), error.scenes[0]["place"][1]), "GF404", message))
    for twin, code, message in placed:
        line = Line(attempt.real(twin.path), twin.number)
        if attempt.proposal.module(line.path):
            project = _project(attempt, line.path)
            if not is_waived(finding := finding_at(line, code, message, project), project):
                yield finding


def _is_worth_a_look(message: str, attempt: Attempt) -> bool:
    """Not a test for a package or a file, nor what a cut loop can bring about."""
    if re.match(r"Import|ModuleNotFound|Name|File|OS|Key|Value|StopIteration", message):
        return False
    known = set(errors.known_as(message))
    return not attempt.run.cut_loops or bool(known - {errors.SAME_COUNT, errors.RAGGED, errors.FLOAT_AS_SIZE})


def _message(attempt: Attempt, fault: Fault) -> str:
    what, line = fault.related or ("", None)
    related = f"; {what} at {location(line._replace(path=attempt.real(line.path)))}" if line else ""
    return f"In a run, {fault.message}{related}."


def _project(attempt: Attempt, path: Path) -> Project:
    projects = attempt.proposal.projects
    return next((project for project in projects if path in project.targets), projects[0])


def on_disk(finding: Finding, attempt: Attempt) -> Finding:
    """The finding in the file as it is, for when the plan is not written."""
    module = attempt.proposal.module(finding.path)
    if module is None:
        return finding
    offset = module.line_starts[finding.line - 1] + finding.column - 1
    place = module.project.draft(finding.path).place_on_disk(offset)
    return replace(finding, line=place.line, column=place.column, source_line=place.source_line)
