"""GF426. A check that Modules, optimizers, loaders and data sets have gained, where only a run shows the place."""

import ast
from collections.abc import Iterator

from gradfix.analysis.syntax import Module, argument, is_name, last_name, same_code, walk
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.codemods.runs import errors
from gradfix.codemods.runs.crashes import Crash, crashes
from gradfix.model import Edit
from gradfix.rewrite.code import expression, rename, replace, string
from gradfix.rewrite.statements import insert_before

_DATA_SET_ARRAYS = {"train_data": "data", "test_data": "data", "train_labels": "targets", "test_labels": "targets"}


@rule("GF426", "stricter-check")
def stricter_check(module: Module) -> Iterator[Diagnostic]:
    """A run died on a check that a Module, an optimizer, a loader or a data set has gained.

    These are the faults of GF282 and GF285 to GF290, at places where the source does not show them.

    | error | repair |
    | --- | --- |
    | a dot in the name given to `add_module` | it becomes `_`, also in the keys of new checkpoints |
    | `register_buffer` of an attribute that exists | the attribute is deleted first |
    | a `PackedSequence` unpacked as a pair | `[:2]` |
    | Adam's `betas` with an integer | both become floats |
    | a loader's attribute set afterwards | it is set past the check, with the effect that it had |
    | `train_data` and the like of torchvision's data sets | `data` and `targets` |
    """
    for crash in crashes(module, errors.STRICTER_CHECK):
        yield from crash.repaired(f"`{module.brief(crash.node)}` is refused today.", _repair(crash))


def _repair(crash: Crash) -> list[Edit]:
    module, node = crash.module, crash.node
    holder = module.parent(node)
    match node:
        case ast.Call(ast.Attribute(_, "add_module"), [name, _]) if crash.says("contain"):
            return replace(module, name, "{}.replace({}, {})", name, string(module, "."), string(module, "_"))
        case ast.Call(ast.Attribute(owner, "register_buffer"), [name, value]) if isinstance(holder, ast.Expr):
            is_read = any(isinstance(part, ast.Attribute) and same_code(part.value, owner) for part in walk(value))
            return [] if is_read else insert_before(module, holder, expression(module, "delattr({}, {})", owner, name))
        case ast.Call() if crash.says("betas") and (betas := argument(node, 2, "betas")):
            return replace(module, betas, "tuple(map(float, {}))", betas)
        case ast.Tuple([_, _], ast.Store()) if isinstance(holder, ast.Assign):
            is_packed = crash.seen(holder.value).type.endswith("PackedSequence")
            return replace(module, holder.value, "{}[:2]", holder.value) if is_packed else []
        case ast.Attribute(loader, name, ast.Store()) if crash.says("should not be set"):
            return replace(module, node, "vars({})[{}]", loader, string(module, name))
        case ast.Attribute(data_set, name) if name in _DATA_SET_ARRAYS:
            return _todays_arrays(module, data_set) if "torchvision" in str(crash.seen(data_set).classes) else []
    return []


def _todays_arrays(module: Module, data_set: ast.expr) -> list[Edit]:
    """All of them, since a store under the old name would go unnoticed."""
    cls = module.enclosing(data_set, ast.ClassDef) if is_name(data_set, "self") else None
    members = [node for node in module.attributes(*_DATA_SET_ARRAYS) if same_code(node.value, data_set)]
    members = [node for node in members if cls is None or module.contains(cls, node)]
    return [edit for node in members for edit in rename(module, node, _DATA_SET_ARRAYS[last_name(node) or ""])]
