"""The rules through libcst's own tools."""

import subprocess
import sys

from libcst.codemod import CodemodTest

from gradfix.command import GradfixCommand

LEGACY = """
    from torch.autograd import Function

    class Flip(Function):
        def forward(self, x):
            return x * 1.0

    y = Flip()(x)
"""


class TestCommand(CodemodTest):
    TRANSFORM = GradfixCommand

    def test_a_whole_program_takes_the_direct_form(self):
        after = """
            from torch.autograd import Function

            class Flip(Function):
                @staticmethod
                def forward(ctx, x):
                    return x * 1.0

            y = Flip.apply(x)
        """
        self.assertCodemod(LEGACY, after, whole_program=True, expected_warnings=[])

    def test_an_unsafe_fix_is_made_on_request(self):
        before = "import torch\nx = torch.ones(2)\nx.require_grad = True\n"
        self.assertCodemod(before, before)
        self.assertCodemod(before, before.replace("require_", "requires_"), unsafe_fixes=True)


def test_the_libcst_tool_keeps_callers_working_and_warns_of_the_rest(project):
    project.write(LEGACY).write(project.read() + "from torch.utils.ffi import build\nbuild()\n")
    tool = [sys.executable, "-m", "libcst.tool", "codemod", "-x", "gradfix.command.GradfixCommand"]
    done = subprocess.run([*tool, "--no-format", "main.py"], capture_output=True, text=True)
    assert "@staticmethod" in project.read() and "Flip()(x)" in project.read()
    assert "torch.utils.ffi" in done.stderr
