"""Calls of `apply` that use keywords as only a constructor could."""

import ast
from collections.abc import Iterator

from gradfix.analysis.functions import has_plain_signature
from gradfix.analysis.graph import applications_at
from gradfix.analysis.names import Method, find_member
from gradfix.analysis.syntax import Module, argument, default_of, has_unpacking, is_literal
from gradfix.codemods.functions.legacy.common import is_pure
from gradfix.codemods.rule import Diagnostic
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.lists import set_arguments


def skipped_defaults(module: Module) -> Iterator[Diagnostic]:
    for call in (call for call in module.calls("apply") if call.keywords and not has_unpacking(call)):
        for application in applications_at(module, call)[:1]:
            function = application.applies
            assert function and function.forward
            is_plain = has_plain_signature(function.forward) and not find_member(function.cls, "apply")
            if is_plain and not function.may_have_setup_context:
                yield from _check(module, call, function.forward)


def _check(module: Module, call: ast.Call, forward: Method) -> Iterator[Diagnostic]:
    given = [argument(call, position, parameter.arg) for position, parameter in enumerate(forward.parameters)]
    while given and not given[-1]:
        given.pop()
    if all(given):
        return
    skipped = forward.parameters[given.index(None)].arg
    values: list[ast.expr | str] = []
    for parameter, value in zip(forward.parameters, given, strict=False):
        default = default_of(forward.node, parameter)
        values += [value] if value else [forward.module.source(default)] if default and is_literal(default) else []
    is_whole = len(values) == len(given) and len(given) - given.count(None) == len(call.args) + len(call.keywords)
    can_reorder = len(call.keywords) == 1 or all(map(is_pure, call.keywords))
    fix = Fix.safe(set_arguments(module, call, values)) if is_whole and can_reorder else MANUAL
    yield Diagnostic(call, f"`apply` cannot skip `{skipped}`, and raises; pass every argument by position.", fix)
