"""The rules as a libcst codemod, which sees one file at a time."""

import argparse
import tempfile
from pathlib import Path

import libcst as cst
from libcst.codemod import CodemodCommand, CodemodContext

from gradfix.config import parse_release
from gradfix.engine import plan
from gradfix.model import Settings


class GradfixCommand(CodemodCommand):
    """Other files may call this one's Functions, so they stay callable unless it is the `whole_program`."""

    DESCRIPTION = "Repair custom autograd Functions and migrate PyTorch 0.x code, one file at a time."

    @staticmethod
    def add_args(arg_parser: argparse.ArgumentParser) -> None:
        arg_parser.add_argument("--select", default="", metavar="RULES", help="Run only these rules.")
        arg_parser.add_argument("--ignore", default="", metavar="RULES", help="Skip these rules.")
        arg_parser.add_argument("--unsafe-fixes", action="store_true", help="Also make fixes that depend on intent.")
        arg_parser.add_argument("--from-torch", metavar="X.Y", help="The release that the code was written for.")
        arg_parser.add_argument("--whole-program", action="store_true", help="No other file uses this one.")

    def __init__(
        self,
        context: CodemodContext,
        select: str = "",
        ignore: str = "",
        unsafe_fixes: bool = False,
        from_torch: str | None = None,
        whole_program: bool = False,
    ) -> None:
        super().__init__(context)
        self._settings = Settings(
            select=tuple(select.replace(",", " ").split()),
            # Another file may take `Variable` from this one. A codemod cannot add the file that ports an extension.
            ignore=(*ignore.replace(",", " ").split(), "GF294", "GF295", *(() if whole_program else ["GF221"])),
            unsafe_fixes=unsafe_fixes,
            keep_callable=not whole_program,
            from_torch=parse_release(from_torch) if from_torch else None,
        )

    def transform_module_impl(self, tree: cst.Module) -> cst.Module:
        with tempfile.TemporaryDirectory() as folder:
            # This marks the folder as a project, so that nothing around it is read.
            Path(folder, ".git").mkdir()
            path = Path(folder, Path(self.context.filename or "module").with_suffix(".py").name)
            path.write_bytes(tree.bytes)
            found = plan([path], self._settings)
        for finding in found.remaining:
            self.warn(f"{finding.line}:{finding.column}: {finding.code} {finding.message}")
        return cst.parse_module(found.changes[0].after) if found.changes else tree
