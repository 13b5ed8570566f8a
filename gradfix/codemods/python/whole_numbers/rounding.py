"""GF315."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import handles_both, is_certainly_python2, shows_python2
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, has_unpacking, is_name
from gradfix.codemods.python.whole_numbers.integers import Was, python2_type
from gradfix.codemods.python.whole_numbers.size_arguments import Need
from gradfix.codemods.python.whole_numbers.sizes import INDEX, size_use
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import replace
from gradfix.rewrite.imports import spell


@rule("GF315", "python2-round", triggers=("int(round(",))
def python2_round(module: Module) -> Iterator[Diagnostic]:
    """A size comes from `round`, which took 2.5 to 3 in Python 2 and takes it to the even 2 now.

    Half of five channels would be one channel fewer, without an error. The rule works only where the source shows
    Python 2, and the result is a size or a count, which cannot be negative. The fix is safe in a file that certainly
    ran on Python 2 alone.

    Before, with `--from-python 2`:

    ```python
    import math

    def steps(count, share):
        return range(int(round(count * share)))
    ```

    After:

    ```python
    import math

    def steps(count, share):
        return range(int(math.floor(count * share + 0.5)))
    ```
    """
    for call in module.calls("round"):
        outer = module.call_taking(call)
        if not outer or not is_name(outer.func, "int") or len(call.args) != 1 or call.keywords or has_unpacking(call):
            continue
        if qualified_name(module, call.func) != "builtins.round" or not shows_python2(module):
            continue
        if handles_both(module, call) or not _is_fraction_of_size(module, outer, call.args[0]):
            continue
        edits = replace(module, call, "{}({} + 0.5)", spell(module, "math.floor", call), call.args[0])
        fix = Fix.safe(edits) if is_certainly_python2(module) else Fix.unsafe(edits)
        yield Diagnostic(call, "Python 2 rounded a half up, and Python 3 rounds it to the even number.", fix)


def _is_fraction_of_size(module: Module, result: ast.Call, number: ast.expr) -> bool:
    use = size_use(Site(module, result), across_calls=True)
    if not use or use.need is not Need.CERTAIN or use.role == INDEX:
        return False
    return python2_type(Site(module, number)) is not Was.INTEGER
