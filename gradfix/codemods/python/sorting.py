"""GF311."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import handles_both
from gradfix.analysis.names import meaning, qualified_name
from gradfix.analysis.syntax import Module, is_none, keyword, positional_parameters
from gradfix.codemods.python._receivers import classes_defining
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import expression
from gradfix.rewrite.imports import spell
from gradfix.rewrite.lists import arguments_of, named, set_arguments


@rule("GF311", "sort-comparison", triggers=("sort",))
def sort_comparison(module: Module) -> Iterator[Diagnostic]:
    """`sort` or `sorted` is given a comparison function, which Python 3 does not take.

    The function goes through `functools.cmp_to_key`. A call that also has a key is reported.

    Before:

    ```python
    import functools

    boxes.sort(cmp=lambda a, b: b.score - a.score)
    ```

    After:

    ```python
    import functools

    boxes.sort(key=functools.cmp_to_key(lambda a, b: b.score - a.score))
    ```
    """
    for call in module.calls("sort", "sorted"):
        is_method = isinstance(call.func, ast.Attribute)
        extra = call.args[0 if is_method else 1 :]
        given = keyword(call, "cmp") or (extra[0] if extra and _compares(module, extra[0], is_method) else None)
        if not given or not _is_standard(module, call) or handles_both(module, call, "TypeError"):
            continue
        function = given.value if isinstance(given, ast.keyword) else given
        message = "Python 3 sorts by key, not with a comparison function"
        if keyword(call, "key") or len(extra) > 1 or is_none(function):
            yield Diagnostic(call, f"{message}; pass one `key=`, built with `functools.cmp_to_key` if need be.")
            continue
        key = expression(module, "{}({})", spell(module, "functools.cmp_to_key", call), function)
        arguments = [named(module, "key", key) if passed is given else passed for passed in arguments_of(call)]
        yield Diagnostic(call, f"{message}.", Fix.safe(set_arguments(module, call, arguments)))


def _compares(module: Module, argument: ast.expr, is_method: bool) -> bool:
    """A tensor's `sort` takes a dimension there."""
    if not is_method:
        return not isinstance(argument, ast.Starred)
    function = getattr(meaning(module, argument), "node", argument)
    return isinstance(function, ast.Lambda | ast.FunctionDef) and len(positional_parameters(function)) == 2


def _is_standard(module: Module, call: ast.Call) -> bool:
    if isinstance(call.func, ast.Name):
        return qualified_name(module, call.func) == "builtins.sorted"
    is_list_method = (
        isinstance(call.func, ast.Attribute) and call.func.attr == "sort" and not meaning(module, call.func)
    )
    return is_list_method and not classes_defining(module.project, "sort")
