"""GF301. `source/python2` makes the repairs while a file is read, since no rule can run before it parses."""

from collections.abc import Iterable

from gradfix.analysis.syntax import Module
from gradfix.codemods.rule import Diagnostic, rule


@rule("GF301", "python2-syntax")
def python2_syntax(module: Module) -> Iterable[Diagnostic]:
    """Python 2 syntax that Python 3 cannot parse.

    Today's PyTorch needs Python 3. gradfix makes the smallest edits that let the file parse, before the other rules
    and in the same run: `print` and `exec` statements, `except E, e`, `raise E, msg`, backquotes, `<>`, old octal and
    long literals, `ur''`, tuple parameters, tabs mixed with spaces, and `async=`.

    With this rule off, such a file is read for its classes and call sites, left unchanged, and reported as GF001.

    Before:

    ```python
    print "loss", loss
    target = target.cuda(async=True)
    ```

    After:

    ```python
    print("loss", loss)
    target = target.cuda(non_blocking=True)
    ```
    """
    return ()
