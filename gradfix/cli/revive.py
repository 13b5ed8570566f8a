"""`revive`: the command that runs the user's script in order to repair it."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from gradfix.cli import run
from gradfix.cli.options import settings_from, settings_options
from gradfix.cli.static import finish_earlier_write, patch_of, print_patch, show
from gradfix.output.disk import write_changes
from gradfix.output.oldest import oldest_releases

_SECONDS = 1500


@click.command(context_settings=run.PASS_THROUGH)
@click.option("--diff", is_flag=True, help="Print a patch and change nothing (the default).")
@click.option("--write", is_flag=True, help="Rewrite the files, even if the script is still stuck.")
@click.option("--full", is_flag=True, help="Run every loop to its end.")
@click.option("--max-runs", type=click.IntRange(1), default=40, show_default=True, help="Give up after N runs.")
@click.option(
    "--timeout",
    type=click.IntRange(1),
    metavar="SECONDS",
    help=f"Give up after this long.  [default: {_SECONDS}, and none with --full]",
)
@click.option("--verbose", "-v", is_flag=True, help="Show the script's own output.")
@run.PROJECT
@run.ALLOW_WRITE
@run.script_options
@settings_options
def revive(command: tuple[str, ...], diff: bool, write: bool, project: Path | None, **options: Any) -> None:
    """Migrate the project, run SCRIPT (or -m MODULE), and repair what stops it.

    The runs take place in a mirror, with long loops cut short, and leave your files as they are.
    """
    from gradfix.runtime import child
    from gradfix.runtime.revival import outcome, report, rounds

    if diff and write:
        raise click.UsageError("--diff and --write exclude each other.")
    script = child.Script.checked(command, options)
    project = project or script.project
    if write:
        finish_earlier_write(project)
    seconds = options["timeout"] or (None if options["full"] else _SECONDS)
    settings = settings_from(project, options)
    request = rounds.Request(
        script, project, settings, options["full"], options["max_runs"], seconds, options["verbose"]
    )
    revival = outcome.revive(request, run.say)
    changes, is_written = revival.plan.changes, write and not revival.is_interrupted
    if is_written:
        write_changes(changes, project)
    patch, advice = patch_of(changes) if changes and not write else (b"", "")
    if options["format_name"] == "json":
        text = None if write else patch.decode(errors="surrogateescape")
        click.echo(json.dumps(report.as_json(revival, is_written, text), indent=2))
    else:
        print_patch(patch)
        *lines, verdict = report.as_text(revival, is_written)
        show([*lines, *filter(None, [oldest_releases(changes), advice]), verdict], err=not write)
    sys.exit(0 if revival.is_revived else 1)
