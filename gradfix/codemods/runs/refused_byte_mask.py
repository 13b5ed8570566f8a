"""GF421. A mask of bytes that a run was not allowed to use."""

from collections.abc import Iterator

from gradfix.analysis.syntax import (
    Module,
)
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.codemods.runs import errors
from gradfix.codemods.runs.crashes import crashes
from gradfix.rewrite.code import call_method


@rule("GF421", "refused-byte-mask")
def refused_byte_mask(module: Module) -> Iterator[Diagnostic]:
    """A run died giving a mask of bytes to an operation that takes only booleans.

    The mask gets `.bool()`, which picks the same elements.
    """
    for crash in crashes(module, errors.BYTE_MASK):
        operands = crash.operands
        masks = operands[:1] if crash.says("condition") and crash.seen(operands[0]).dtype == "uint8" else operands[1:]
        first = [mask for mask in masks if crash.seen(mask).dtype == "uint8"][:1]
        edits = [edit for mask in first for edit in call_method(module, mask, "bool")]
        yield from crash.repaired(f"`{module.brief(crash.node)}` needs a mask of booleans.", edits)
