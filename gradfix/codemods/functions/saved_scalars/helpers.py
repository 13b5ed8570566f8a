"""Sorts the saved values at run time, where their positions are not known from the source."""

import ast

from gradfix.analysis.syntax import Module
from gradfix.model import Edit
from gradfix.rewrite.code import Code, replace, text_of
from gradfix.rewrite.imports import add_helper, spell
from gradfix.rewrite.lists import set_arguments

_SAVE = '''
def {name}(ctx, *values):
    """Like `ctx.SAVE`, for values that need not be tensors."""
    ctx.ATTRIBUTE = {i: value for i, value in enumerate(values) if not IS_TENSOR(value)}
    ctx.SAVE(*[value if IS_TENSOR(value) else None for value in values])
'''
_LOAD = """
def {name}(ctx):
    return tuple(ctx.ATTRIBUTE.get(i, tensor) for i, tensor in enumerate(ctx.saved_tensors))
"""


def save_through_helper(module: Module, call: ast.Call, attribute: str) -> list[Edit]:
    assert isinstance(call.func, ast.Attribute)
    top_level = [call, *module.ancestors(call)][-2]
    is_tensor = spell(module, "torch.is_tensor", top_level)
    definition = _SAVE.replace("SAVE", call.func.attr).replace("IS_TENSOR", text_of(module, is_tensor.parts))
    helper = _helper(module, call.func.attr.replace("save", "_save_values"), definition, attribute, call)
    arguments = set_arguments(module, call, [ast.unparse(call.func.value), *call.args])
    return [*is_tensor.needs, *replace(module, call.func, "{}", helper), *arguments]


def read_through_helper(module: Module, read: ast.Attribute, attribute: str) -> list[Edit]:
    return replace(module, read, "{}({})", _helper(module, "_saved_values", _LOAD, attribute, read), read.value)


def _helper(module: Module, name: str, definition: str, attribute: str, at: ast.AST) -> Code:
    return add_helper(module, name, definition.replace("ATTRIBUTE", attribute), at)
