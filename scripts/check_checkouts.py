"""Tries gradfix on a folder of checkouts, so that a rule can be checked against real code. They are not changed."""

import ast
import shutil
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

import click

from gradfix import Finding, Plan, Settings, plan
from gradfix.output.patch import make_patch
from gradfix.output.text import statistics_table
from gradfix.source.document import decode

_NEEDED = {".py", ".ipynb", ".toml", ".cfg", ".txt", ".yml", ".yaml", ".gitignore"}


def _copy_sources(checkout: Path, copy: Path) -> None:
    def unneeded(folder: str, names: list[str]) -> list[str]:
        files = [name for name in names if not Path(folder, name).is_dir()]
        return [".git", *(name for name in files if (Path(name).suffix or name) not in _NEEDED)]

    shutil.copytree(checkout, copy, symlinks=True, ignore=unneeded, copy_function=shutil.copyfile)
    (copy / ".git").mkdir()


def _compiles(path: Path, data: bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(decode(path, data).text, path.name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError:
        return False
    return True


def _troubles(first: Plan, copy: Path, settings: Settings) -> list[str]:
    """Makes the changes in the copy, and lists what went wrong."""
    crashes = [each for each in first.findings if each.code == "GF002"]
    found = [f"crash: {each.path.relative_to(copy)}: {each.message}" for each in crashes]
    for change in first.changes:
        if not _compiles(change.path, change.after):
            verb = "stopped compiling" if _compiles(change.path, change.before) else "still does not compile"
            found.append(f"{verb}: {change.path.relative_to(copy)}")
        if change.path.is_relative_to(copy):
            change.path.write_bytes(change.after)
    return found + [f"second run changes: {each.path.relative_to(copy)}" for each in plan([copy], settings).changes]


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--select", multiple=True, metavar="RULE", help="Run only these rules.")
@click.option("--unsafe-fixes", is_flag=True)
@click.option("--patches", type=click.Path(file_okay=False, path_type=Path), help="Write each checkout's patch here.")
def main(folder: Path, select: tuple[str, ...], unsafe_fixes: bool, patches: Path | None) -> None:
    settings, findings, troubles = Settings(select=select, unsafe_fixes=unsafe_fixes), list[Finding](), []
    checkouts = sorted(each for each in folder.iterdir() if each.is_dir())
    for checkout in checkouts:
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch, checkout.name).resolve()
            _copy_sources(checkout, copy)
            try:
                first = plan([copy], settings)
                troubles += [f"{checkout.name}: {each}" for each in _troubles(first, copy, settings)]
            except Exception:
                troubles.append(f"{checkout.name}: crash: {traceback.format_exc()}")
                continue
            findings += first.findings
            if patches and first.changes:
                patches.mkdir(parents=True, exist_ok=True)
                (patches / f"{checkout.name}.diff").write_bytes(make_patch(first.changes, copy))
    summary = f"{len(checkouts)} checkouts, {len(findings)} findings, {len(troubles)} troubles"
    click.echo("\n".join([*statistics_table(findings), *troubles, summary]))
    sys.exit(bool(troubles))


if __name__ == "__main__":
    main()
