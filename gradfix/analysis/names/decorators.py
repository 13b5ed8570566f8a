"""What the decorators of a function are, whatever they were imported as."""

import ast

from gradfix.analysis.names.symbols import qualified_name
from gradfix.analysis.syntax import Module, last_name

_KEEP_VALUES = {"staticmethod", "classmethod", "abstractmethod", "override", "script", "no_grad", "once_differentiable"}
_KEEP_SIGNATURE = _KEEP_VALUES | {"enable_grad", "autocast", "custom_fwd", "custom_bwd"}


def decorator_names(module: Module, function: ast.AST) -> set[str | None]:
    written = [getattr(decorator, "func", decorator) for decorator in getattr(function, "decorator_list", ())]
    return {(qualified_name(module, name) or "").rpartition(".")[2] or last_name(name) for name in written}


def is_wrapped(module: Module, function: ast.AST, may_cast: bool = False) -> bool:
    """Whether a decorator may change what the function is given or returns, beyond element types if it `may_cast`."""
    return not decorator_names(module, function) <= (_KEEP_SIGNATURE if may_cast else _KEEP_VALUES)
