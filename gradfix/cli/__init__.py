"""The command line and its exit codes."""

import io
import os
import sys
from typing import Any

import click

from gradfix import __version__
from gradfix.cli.revive import revive
from gradfix.cli.run import gradcheck, trace, verify
from gradfix.cli.static import apply, check, explain
from gradfix.model import GradfixError
from gradfix.output.terminal import printable


class _Failure(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    """Turns whatever stops a command into one line and exit code 2."""

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            sys.exit(130)
        except Exception as error:
            is_expected = isinstance(error, GradfixError | OSError)
            if not is_expected and os.environ.get("GRADFIX_DEBUG"):
                raise
            message = str(error) if is_expected else f"internal error: {error!r}; GRADFIX_DEBUG=1 shows where"
            raise _Failure("\n".join(map(printable, message.split("\n")))) from None


@click.group(
    cls=_Commands,
    commands=[apply, check, explain, gradcheck, revive, trace, verify],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="gradfix", message="%(prog)s %(version)s")
def main() -> None:
    """Repair custom autograd Functions and migrate PyTorch 0.x projects."""
