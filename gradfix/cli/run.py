"""The commands that run the user's script, and change no file."""

import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

from gradfix.cli.options import settings_from, settings_options
from gradfix.output.terminal import printable

_Command = TypeVar("_Command", bound=Callable[..., Any])

# Everything from the script's name on belongs to the script, with or without `--`.
PASS_THROUGH = {"allow_interspersed_args": False, "ignore_unknown_options": True}
_TOLERANCE = click.FloatRange(min=0)
_SCRIPT_OPTIONS = [
    click.option(
        "--python", metavar="PATH", help="The interpreter.  [default: gradfix's if it has torch, else python]"
    ),
    click.option("--cpu", is_flag=True, help="Keep what is meant for a GPU on the CPU."),
    click.option("--format", "format_name", type=click.Choice(["text", "json"]), default="text", show_default=True),
    click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- SCRIPT [ARG]..."),
]
_STEPS = click.option("--steps", type=click.IntRange(1), metavar="N", help="Stop after N backward passes.")
PROJECT = click.option(
    "--project",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="The project's folder.  [default: the project around the working directory]",
)
ALLOW_WRITE = click.option(
    "--allow-write",
    multiple=True,
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
    help="A file or folder that the script may really change.",
)


def script_options(command: _Command) -> _Command:
    for option in reversed(_SCRIPT_OPTIONS):
        command = option(command)
    return command


def _show(lines: Iterable[str], err: bool = False) -> None:
    click.echo("\n".join(printable(part) for line in lines for part in line.split("\n")), err=err)


def say(line: str) -> None:
    _show([line], err=True)


@click.command(context_settings=PASS_THROUGH)
@click.option("--graph", is_flag=True, help="Print the autograd graph of the first backward pass.")
@_STEPS
@script_options
def trace(command: tuple[str, ...], format_name: str, graph: bool, **options: Any) -> None:
    """Run SCRIPT (or -m MODULE) and say why a backward was skipped or is wrong.

    The script runs in place, as with `python SCRIPT`: what it writes or removes, it does to your real files.
    """
    from gradfix.runtime import child, trace_report, tracing

    script = child.Script.checked(command, options)
    result = tracing.trace(script, graph=graph, keep_stdout=format_name == "text")
    if format_name == "json":
        click.echo(json.dumps(trace_report.as_json(result), indent=2))
    else:
        _show(["", *trace_report.as_text(result, graph=graph)])
    if result.failure:
        _show([f"Error: {'the script failed' if result.run.failed else 'nothing was checked'}: {result.failure}"], True)
    sys.exit(result.exit_code)


@click.command(context_settings=PASS_THROUGH)
@click.option("--base", metavar="REV", help="Compare this git revision with the working tree.")
@click.option("--old-python", metavar="PATH", help='An interpreter with an old PyTorch, for the "before" run.')
@click.option("--rtol", type=_TOLERANCE, default=1e-4, show_default=True, help="Relative tolerance.")
@click.option("--atol", type=_TOLERANCE, help="Absolute tolerance.  [default: 1e-8, or 1e-6 between two PyTorches]")
@PROJECT
@ALLOW_WRITE
@_STEPS
@script_options
@settings_options
def verify(command: tuple[str, ...], format_name: str, project: Path | None, **options: Any) -> None:
    """Run SCRIPT (or -m MODULE) before and after a migration, and compare the numbers.

    Both runs take place in a mirror, and leave your files as they are.
    """
    from gradfix.runtime import child, old_code, verification, verify_report

    script = child.Script.checked(command, options)
    project = project or script.project
    request = old_code.Request(
        script,
        project,
        settings_from(project, options),
        base=options["base"],
        old_python=child.find_python(options["old_python"]) if options["old_python"] else None,
        rtol=options["rtol"],
        atol=options["atol"],
    )
    result = verification.verify(request, say)
    if format_name == "json":
        click.echo(json.dumps(verify_report.as_json(result), indent=2))
    else:
        _show(verify_report.as_text(result))
    sys.exit(result.exit_code)


@click.command(context_settings=PASS_THROUGH)
@PROJECT
@ALLOW_WRITE
@_STEPS
@script_options
def gradcheck(command: tuple[str, ...], format_name: str, project: Path | None, **options: Any) -> None:
    """Run SCRIPT (or -m MODULE) and compare each custom backward with finite differences of its forward.

    The run takes place in a mirror, and leaves your files as they are.
    """
    from gradfix.runtime import child, gradcheck_report, gradient_checks

    script = child.Script.checked(command, options)
    project = project or script.project
    result = gradient_checks.check_gradients(script, project, settings_from(project, options), say)
    if format_name == "json":
        click.echo(json.dumps(gradcheck_report.as_json(result), indent=2))
    else:
        _show(["", *gradcheck_report.as_text(result)])
    if result.run.failed:
        say(f"Error: the script failed: {result.run.failure}")
    sys.exit(result.exit_code)
