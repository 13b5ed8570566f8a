"""`apply`, `check` and `explain`: the commands that only read and rewrite source."""

import gc
import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from gradfix.cli.options import settings_from, settings_options
from gradfix.codemods import all_rules
from gradfix.config import matching_rules
from gradfix.engine import plan
from gradfix.model import Change, Plan
from gradfix.output import text
from gradfix.output.disk import finish_interrupted_write, has_interrupted_write, write_changes
from gradfix.output.formats import FORMATS
from gradfix.output.oldest import oldest_releases
from gradfix.output.progress import progress_bar
from gradfix.output.terminal import printable, wants_colour
from gradfix.source.roots import project_root

_PATHS = click.argument("paths", nargs=-1, type=click.Path(exists=True, readable=False, path_type=Path))
_UNTRIED = "The source cannot show whether a script now runs: `gradfix revive -- SCRIPT` finds out."
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def show(lines: Iterable[str], err: bool = False) -> None:
    if shown := "\n".join(lines):
        click.echo(shown, err=err, color=wants_colour(sys.stderr if err else sys.stdout))


def _plan(paths: tuple[Path, ...], options: dict[str, Any]) -> Plan:
    settings = settings_from(paths[0], options)
    if has_interrupted_write(project_root(paths[0])):
        show(["Warning: an earlier write was interrupted; `gradfix apply --write` finishes it."], err=True)
    # The process is about to end, and collecting what is left of the trees would only hold it up.
    gc.disable()
    try:
        with progress_bar() as progress:
            return plan(paths, settings, progress)
    finally:
        gc.freeze()
        gc.enable()


@click.command()
@click.option("--diff", is_flag=True, help="Print a patch and change nothing (the default).")
@click.option("--write", is_flag=True, help="Rewrite the files, and list what is left.")
@settings_options
@_PATHS
def apply(paths: tuple[Path, ...], diff: bool, write: bool, **options: Any) -> None:
    """Repair PATHS (by default the working directory)."""
    if diff and write:
        raise click.UsageError("--diff and --write exclude each other.")
    (_write if write else _diff)(paths or (Path(),), options)


def finish_earlier_write(root: Path) -> None:
    if finished := finish_interrupted_write(root):
        show([f"Finished an interrupted write of {text.count(finished, 'file')}."], err=True)


def _write(paths: tuple[Path, ...], options: dict[str, Any]) -> None:
    root = project_root(paths[0])
    finish_earlier_write(root)
    result = _plan(paths, options)
    write_changes(result.changes, root)
    detail = f" in {text.count(len(result.changes), 'file')}" if result.changes else ""
    show([*map(text.describe, result.remaining), text.summary(result, "fixed", detail), _UNTRIED])
    show([oldest_releases(result.changes)], err=True)
    sys.exit(bool(result.remaining))


def _diff(paths: tuple[Path, ...], options: dict[str, Any]) -> None:
    result, detail, advice = _plan(paths, options), "", []
    if result.changes:
        from gradfix.output.patch import count_lines

        patch, where = patch_of(result.changes)
        advice = [oldest_releases(result.changes), where]
        detail = " by this patch ({}, +{} -{})".format(text.count(len(result.changes), "file"), *count_lines(patch))
        print_patch(patch)
    advice += [_UNTRIED] if result.findings else []
    left = [text.describe(finding) for finding in result.findings if not finding.fixed]
    show([*left, *text.reasons(result), text.summary(result, "fixed", detail), *filter(None, advice)], err=True)
    sys.exit(bool(result.findings))


def patch_of(changes: Sequence[Change]) -> tuple[bytes, str]:
    """The patch, and where to apply it if that is not here."""
    from gradfix.output.patch import make_patch, patch_base

    base = patch_base(changes, here := Path.cwd().resolve())
    return make_patch(changes, base), f"Apply the patch in {printable(str(base))}." * (base != here)


def print_patch(patch: bytes) -> None:
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(patch)
        sys.stdout.buffer.flush()
        return
    lines = [printable(line.rstrip("\r").expandtabs()) for line in patch.decode(errors="backslashreplace").split("\n")]
    show(click.style(line, fg=_DIFF_COLOURS.get(line[:1])) for line in lines[:-1])


@click.command()
@click.option("--format", "format_name", type=click.Choice(["text", *FORMATS]), default="text", show_default=True)
@click.option("--statistics", is_flag=True, help="Count the findings by rule, as text or JSON.")
@settings_options
@_PATHS
def check(paths: tuple[Path, ...], format_name: str, statistics: bool, **options: Any) -> None:
    """List what is wrong in PATHS (by default the working directory)."""
    if statistics and format_name not in ("text", "json"):
        raise click.UsageError("--statistics goes with --format text or json.")
    result = _plan(paths or (Path(),), options)
    if format_name == "text":
        lines = text.statistics_table(result.findings) if statistics else map(text.describe, result.findings)
        show([*lines, text.summary(result, "fixable"), *[_UNTRIED] * bool(result.findings)])
    else:
        show([json.dumps(text.statistics(result.findings), indent=2) if statistics else FORMATS[format_name](result)])
    sys.exit(bool(result.findings))


@click.command()
@click.argument("code", required=False)
def explain(code: str | None) -> None:
    """Show the page of one rule, by code or name, or list the rules."""
    rules = matching_rules([code]) if code else all_rules()
    if len(rules) == 1:
        show([click.style(f"{rules[0].code} {rules[0].name}", bold=True), "", rules[0].page])
    else:
        width = max(len(rule.name) for rule in rules)
        show(f"{rule.code}  {rule.name:{width}}  {rule.summary}" for rule in rules)
