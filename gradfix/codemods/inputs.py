"""GF0xx: files that gradfix could not work on. The engine reports these, since there is no tree for a rule to read."""

from collections.abc import Iterable

from gradfix.analysis.syntax import Module
from gradfix.codemods.rule import Diagnostic, rule


@rule("GF001", "unreadable-file")
def unreadable_file(module: Module) -> Iterable[Diagnostic]:
    """A file cannot be read or parsed.

    The message names the cause: a syntax error, syntax newer than the Python that runs gradfix, binary content, a
    broken notebook, or a file beyond the limits. The run goes on without the file, so anything in it stays as it is.
    Repair the file and run gradfix again, or exclude it.

    Example:

    ```python
    def train(:
        pass
    ```
    """
    return ()


@rule("GF002", "unchecked-file")
def unchecked_file(module: Module) -> Iterable[Diagnostic]:
    """A rule failed on this file, so the file is not fully checked.

    This is a fault in gradfix, or code too deeply nested to follow. The other rules still ran. Check the file by hand
    against the page of the rule that the message names. `GRADFIX_DEBUG=1` shows the traceback, for a bug report.
    """
    return ()
