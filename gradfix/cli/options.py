"""The flags that shape a migration, shared by the commands."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import click

from gradfix.config import load_settings, parse_python, parse_release
from gradfix.model import Settings

_Command = TypeVar("_Command", bound=Callable[..., Any])

_OPTIONS = [
    click.option("--select", multiple=True, metavar="RULES", help="Run only these rules: codes, prefixes or names."),
    click.option("--ignore", multiple=True, metavar="RULES", help="Skip these rules."),
    click.option("--exclude", multiple=True, metavar="PATTERN", help="Neither report nor change matching files."),
    click.option("--unsafe-fixes", is_flag=True, help="Also make the fixes that depend on intent."),
    click.option(
        "--keep-callable/--no-keep-callable",
        default=None,
        help="Keep legacy Functions callable as F(a)(x), so that no caller changes.",
    ),
    click.option("--from-torch", metavar="X.Y", help="The PyTorch release that the code was written for."),
    click.option("--from-python", metavar="2|3", help="The Python that the code was written for."),
    click.option("--trust-checkpoints", is_flag=True, help="Let torch.load and np.load run the code in their files."),
    click.option("--jobs", "-j", type=click.IntRange(1), help="Processes for a large tree.  [default: one a core]"),
]


def settings_options(command: _Command) -> _Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def settings_from(start: Path, options: dict[str, Any]) -> Settings:
    """The configuration that holds at `start`, with the flags on top."""
    configured = load_settings(start)
    select, ignore = (_listed(options.get(name, ())) for name in ("select", "ignore"))
    keep_callable, release, python = (options.get(name) for name in ("keep_callable", "from_torch", "from_python"))
    return replace(
        configured,
        select=select or configured.select,
        # What is selected on the command line runs, even if the configuration ignores it.
        ignore=ignore or (() if select else configured.ignore),
        exclude=options.get("exclude") or configured.exclude,
        unsafe_fixes=options.get("unsafe_fixes", False),
        keep_callable=configured.keep_callable if keep_callable is None else keep_callable,
        from_torch=configured.from_torch if release is None else parse_release(release),
        from_python=configured.from_python if python is None else parse_python(python),
        trust_checkpoints=options.get("trust_checkpoints") or configured.trust_checkpoints,
        jobs=options.get("jobs"),
    )


def _listed(values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(word for value in values for word in value.replace(",", " ").split())
