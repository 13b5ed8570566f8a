"""GF40x: what a run showed and nothing repairs. The commands report these themselves, since no source shows them."""

from collections.abc import Iterable

from gradfix.analysis.syntax import Module
from gradfix.codemods.rule import Diagnostic, rule


@rule("GF400", "script-fails")
def script_fails(module: Module) -> Iterable[Diagnostic]:
    """The script stops here, and no repair is known to keep the old numbers.

    The message has the error and the values that were seen in the statement. Repair the line, and run `gradfix revive`
    again: it goes on from there.
    """
    return ()


@rule("GF401", "missing-package")
def missing_package(module: Module) -> Iterable[Diagnostic]:
    """The script imports a package that is not installed, or an extension that is not built.

    The message has the command to run. gradfix installs nothing itself.
    """
    return ()


@rule("GF402", "missing-data")
def missing_data(module: Module) -> Iterable[Diagnostic]:
    """The script needs a file that is not there, or a download that failed.

    Get the data as the project's README says. A small sample will do, since a rehearsal reads only a few batches.
    """
    return ()


@rule("GF403", "gradient-fault")
def gradient_fault(module: Module) -> Iterable[Diagnostic]:
    """In a run, a custom Function's gradient was lost or not finite, or never reached a parameter that it uses.

    These are the faults of `gradfix trace` that have no rule of their own. If the gradient is meant to stop here, put
    `# noqa: GF403` on the line.
    """
    return ()


@rule("GF404", "swallowed-error")
def swallowed_error(module: Module) -> Iterable[Diagnostic]:
    """The script caught an error with a handler for any error, and went on.

    Such a handler, as one that skips bad batches, can hide that a part of the training or evaluation
    never runs. Narrow the handler, and `gradfix revive` repairs the error like any other.
    """
    return ()


@rule("GF405", "wrong-gradient")
def wrong_gradient(module: Module) -> Iterable[Diagnostic]:
    """`backward` does not give the derivative of `forward`.

    Only `gradfix gradcheck` finds this, by finite differences on a real run. The message names the argument, the size
    of the error and, where the numbers show one, the likely cause. If the gradient is meant to differ, as in feedback
    alignment, put `# noqa: GF405` on the `return`; the Function is then listed as a surrogate.
    """
    return ()
