"""Small faults in how a static method uses its context."""

import ast
from collections.abc import Iterator

from gradfix.analysis.autograd.applications import only_runs_as_plain_code
from gradfix.analysis.classes import is_super_call
from gradfix.analysis.functions import (
    AutogradFunction,
    undefined_context_names,
)
from gradfix.analysis.tree import has_decorator, walk
from gradfix.codemods.functions.legacy.conversion import fault_of
from gradfix.codemods.rule import Diagnostic
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.code import rename
from gradfix.rewrite.lists import set_arguments
from gradfix.rewrite.statements import remove_statements


def unbound_contexts(function: AutogradFunction) -> Iterator[Diagnostic]:
    """`self` was renamed in the signature alone. This comes before all else, which needs to see the state."""
    for method in filter(function.owns, (function.forward, function.backward)):
        if method and method.context and (names := undefined_context_names(method.module, method.node)):
            edits = [edit for each in names for edit in rename(method.module, each, method.context.arg)]
            message = f"`{names[0].id}` is not defined in `{method.node.name}`; its context is `{method.context.arg}`."
            yield Diagnostic(names[0], message, Fix.safe(edits))


def outdated_context_use(function: AutogradFunction) -> Iterator[Diagnostic]:
    module = function.module
    for method in filter(None, (function.forward, function.backward, function.setup_context)):
        if not function.owns(method):
            continue
        found = []
        for access in method.context_attributes("saved_variables"):
            message = "`saved_variables` is deprecated; it is `saved_tensors` now."
            found.append(Diagnostic(access, message, Fix.safe(rename(module, access, "saved_tensors"))))
        for call in method.context_calls("mark_shared_storage"):
            fix = (
                Fix.safe(remove_statements(module, module.statement_of(call)))
                if isinstance(module.parent(call), ast.Expr)
                else MANUAL
            )
            found.append(Diagnostic(call, "`mark_shared_storage` is deprecated and does nothing.", fix))
        if has_decorator(method.node, "staticmethod") and "super" in module.text and not fault_of(function):
            for call in (
                each
                for each in walk(method.node)
                if isinstance(each, ast.Call) and is_super_call(each) and not each.args
            ):
                fix = Fix.safe(set_arguments(module, call, [function.name, function.name]))
                found.append(Diagnostic(call, "`super()` without arguments raises in a static method.", fix))
        if found and not only_runs_as_plain_code(function):
            yield from found
