"""GF419. A checkpoint whose keys differ from the model's only in punctuation."""

import ast
import re
from collections.abc import Iterator

from gradfix.analysis.syntax import (
    Module,
    walk,
)
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.codemods.runs import errors
from gradfix.codemods.runs.crashes import Crash, crashes
from gradfix.model import Edit
from gradfix.rewrite.code import replace, string
from gradfix.rewrite.imports import add_helper
from gradfix.rewrite.statements import insert_before

_HELPER = '''\
def {name}(state, model):
    """A module's name may no longer hold dots, so the keys of an old checkpoint differ in their punctuation."""
    def bare(key):
        return "".join(filter(str.isalnum, key))

    keys = {bare(key): key for key in model.state_dict()}
    return {keys.get(bare(key), key): value for key, value in state.items()}
'''


@rule("GF419", "old-checkpoint-keys")
def old_checkpoint_keys(module: Module) -> Iterator[Diagnostic]:
    """A run died loading a checkpoint whose keys are those of an old release.

    If each missing key is an unexpected one with other punctuation, as `norm1.weight` is `norm.1.weight`, the keys are
    renamed as they are loaded. A loop that looks up BatchNorm's `num_batches_tracked`, which came with 0.4.1, skips
    that key. Any other difference is reported, since dropping or guessing keys changes the model.
    """
    for crash in crashes(module, errors.OLD_KEYS):
        if crash.says("KeyError"):
            yield from crash.repaired("An old checkpoint has no `num_batches_tracked`.", _skipped_counter(crash))
        missing, unexpected = (_bare_keys(crash, word) for word in ("Missing", "Unexpected"))
        match crash.node:
            case ast.Call(ast.Attribute(model, "load_state_dict"), [state, *_]) if missing and missing == unexpected:
                if len(set(missing)) == len(missing) and not any(isinstance(part, ast.Call) for part in walk(model)):
                    helper = add_helper(module, "with_todays_keys", _HELPER, crash.node)
                    edits = replace(module, state, "{}({}, {})", helper, state, model)
                    yield from crash.repaired("The checkpoint has the names that its modules used to have.", edits)


def _skipped_counter(crash: Crash) -> list[Edit]:
    module, loop = crash.module, crash.module.enclosing(crash.node, ast.For)
    if loop is None or not isinstance(crash.node, ast.Subscript):
        return []
    bound = {node.id for node in walk(loop.target) if isinstance(node, ast.Name)}
    keys = [node.id for node in walk(crash.node.slice) if isinstance(node, ast.Name) and node.id in bound]
    counter = string(module, "num_batches_tracked")
    return insert_before(module, loop.body[0], f"if {keys[0]}.endswith({counter}):\n    continue") if keys else []


def _bare_keys(crash: Crash, word: str) -> list[str]:
    listed = "".join(re.findall(rf"{word} key\(s\) in state_dict: (.*)", crash.failure.message))
    return sorted("".join(filter(str.isalnum, key)) for key in re.findall(r'"([^"]+)"', listed))
