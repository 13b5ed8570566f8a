"""GF225: the old name of `retain_graph`."""

import ast
from collections.abc import Iterator

from gradfix.analysis.graph import callees
from gradfix.analysis.names import is_torch_call
from gradfix.analysis.syntax import FunctionNode, Module, all_parameters, keyword
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import rename
from gradfix.rewrite.lists import remove_arguments


@rule("GF225", "retain-variables", triggers=("retain_variables",))
def retain_variables(module: Module) -> Iterator[Diagnostic]:
    """`backward(retain_variables=...)` raises a `TypeError`.

    The argument is called `retain_graph` now.

    Before:

    ```python
    def step(first, second):
        first.backward(retain_variables=True)
        second.backward()
    ```

    After:

    ```python
    def step(first, second):
        first.backward(retain_graph=True)
        second.backward()
    ```

    A call of the project's own `backward` that has such a parameter is left alone.
    """
    for call in module.calls("backward"):
        given = keyword(call, "retain_variables")
        if not given or any(_accepts_it(invocation.function.node) for invocation in callees(module, call)):
            continue
        message = "`backward` no longer takes `retain_variables`, which is now `retain_graph`"
        if not is_torch_call(module, call) and _may_be_the_projects_own(module, call):
            fix = Fix.unsafe(rename(module, given, "retain_graph"))
            yield Diagnostic(given, f"{message}, unless this calls the project's own method of that name.", fix)
        elif keyword(call, "retain_graph"):
            yield Diagnostic(given, f"{message}.", Fix.unsafe(remove_arguments(module, call, given)))
        else:
            yield Diagnostic(given, f"{message}.", Fix.safe(rename(module, given, "retain_graph")))


def _accepts_it(function: ast.AST) -> bool:
    return isinstance(function, FunctionNode) and any(
        parameter.arg == "retain_variables" for parameter in all_parameters(function)
    )


def _may_be_the_projects_own(module: Module, call: ast.Call) -> bool:
    """Style transfer code gives its loss Modules a `backward(retain_variables)`, and calls it on list items."""
    own = [
        function
        for other in module.project.modules_mentioning("retain_variables")
        for function in other.nodes(ast.FunctionDef)
        if function.name == "backward" and _accepts_it(function)
    ]
    if not own or module.function_of(call) in own or not isinstance(call.func, ast.Attribute):
        return False
    return not values_of(module, call.func.value).certainly(Kind.TENSOR)
