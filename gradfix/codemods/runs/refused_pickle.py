"""GF420. A file of pickled objects that a run was not allowed to load."""

import ast
from collections.abc import Iterator

from gradfix.analysis.graph import origins
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Module,
    Site,
    keyword,
)
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.codemods.runs import errors
from gradfix.codemods.runs.crashes import crashes
from gradfix.rewrite.code import expression
from gradfix.rewrite.lists import add_arguments, named

_PERMISSIONS = {"torch.load": ("weights_only", "False"), "numpy.load": ("allow_pickle", "True")}


@rule("GF420", "refused-pickle")
def refused_pickle(module: Module) -> Iterator[Diagnostic]:
    """A run died because `torch.load` or `np.load` refuses a file that holds objects.

    Only with `--trust-checkpoints` does that call get `weights_only=False` or `allow_pickle=True`, which lets the file
    run any code.
    """
    for crash in crashes(module, errors.REFUSED_PICKLE) if module.project.settings.trust_checkpoints else ():
        # An archive is refused only when an entry is read.
        start = crash.node.value if isinstance(crash.node, ast.Subscript) else crash.node
        for where, call in origins(Site(module, start), through_calls=not isinstance(start, ast.Call)):
            permission = _PERMISSIONS.get(qualified_name(where, getattr(call, "func", call)) or "")
            if isinstance(call, ast.Call) and permission and not keyword(call, permission[0]):
                edits = add_arguments(where, call, named(where, permission[0], expression(where, permission[1])))
                yield from crash.repaired("The file holds objects, which are loaded only on request today.", edits)
