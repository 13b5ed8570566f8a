"""Small faults in how a static method uses its context."""

import ast
from collections.abc import Iterator

from gradfix.analysis.functions import outside_attributes
from gradfix.analysis.graph import only_runs_as_plain_code
from gradfix.analysis.names import AutogradFunction, Method, is_store, is_super_call, undefined_context_names
from gradfix.analysis.syntax import has_decorator, is_name, walk
from gradfix.codemods.functions.legacy.common import is_added_elsewhere
from gradfix.codemods.functions.legacy.conversion import fault_of
from gradfix.codemods.functions.legacy.direct import unset_attributes
from gradfix.codemods.rule import Diagnostic
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.code import rename
from gradfix.rewrite.lists import set_arguments
from gradfix.rewrite.statements import remove_statements

_READ_ONLY = ("metadata", "next_functions", "requires_grad", "saved_tensors")


def unbound_contexts(function: AutogradFunction) -> Iterator[Diagnostic]:
    """`self` was renamed in the signature alone. This comes before all else, which needs to see the state."""
    for method in filter(function.owns, (function.forward, function.backward)):
        if method and method.context and (names := undefined_context_names(method.module, method.node)):
            edits = [edit for name in names for edit in rename(method.module, name, method.context.arg)]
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
        found += _misused_attributes(function, method) if method.is_static and not function.adapter else []
        if has_decorator(method.node, "staticmethod") and "super" in module.text and not fault_of(function):
            for call in (
                node
                for node in walk(method.node)
                if isinstance(node, ast.Call) and is_super_call(node) and not node.args
            ):
                fix = Fix.safe(set_arguments(module, call, [function.name, function.name]))
                found.append(Diagnostic(call, "`super()` without arguments raises in a static method.", fix))
        if found and not only_runs_as_plain_code(function):
            yield from found


def _misused_attributes(function: AutogradFunction, method: Method) -> Iterator[Diagnostic]:
    unset = unset_attributes(function)
    for access in method.context_attributes():
        name = access.attr
        if name in _READ_ONLY and isinstance(access.ctx, ast.Store):
            yield Diagnostic(access, f"A context has a `{name}` of its own, and setting it raises; use another name.")
        elif name in unset and _is_only_on_a_class(function, name) and not fault_of(function):
            yield Diagnostic(access, f"`{name}` is a member of a class, which the context lacks; pass it to `apply`.")


def _is_only_on_a_class(function: AutogradFunction, name: str) -> bool:
    stores = [attribute for attribute in function.module.attributes(name) if isinstance(attribute.ctx, ast.Store)]
    is_set_on_context = any(not is_name(store.value, function.name) for store in stores)
    return (
        is_added_elsewhere(function.cls, name)
        and not is_set_on_context
        and not any(map(is_store, outside_attributes(function.cls, name)))
    )
