"""The callable form: a plain class that keeps its methods and state, run by the adapter of its file."""

import ast
from collections.abc import Sequence

from gradfix.analysis.functions import class_uses
from gradfix.analysis.graph import origins
from gradfix.analysis.names import (
    CONTEXT_API,
    FUNCTION_BASES,
    INPLACE_FUNCTION,
    AutogradFunction,
    external_bases,
    find_member,
    inherits,
    own_member,
    qualified_name,
)
from gradfix.analysis.syntax import Module, Site, has_decorator, last_name, unused_name, walk
from gradfix.codemods.functions.legacy.adapter import callable_base
from gradfix.codemods.functions.legacy.call_state import CallState, method_uses
from gradfix.codemods.functions.legacy.common import (
    Unfit,
    double_backward_guard,
    inplace_flag,
    once_differentiable,
    realign_needs_input_grad,
    require_editable,
    require_written_methods,
)
from gradfix.codemods.functions.legacy.state import (
    ENTRY_POINTS,
    effects,
    inherited_calls,
    receiver,
    self_accesses,
    self_uses,
)
from gradfix.codemods.functions.legacy.type_tests import function_tests, widen_tests
from gradfix.model import Edit
from gradfix.rewrite.code import Operand, expression, rename, replace
from gradfix.rewrite.imports import spell
from gradfix.rewrite.lists import arguments_of, insert_parameter, set_arguments, set_bases
from gradfix.rewrite.statements import (
    add_method,
    assignment,
    decorate,
    insert_after,
    insert_at_start,
    remove_statements,
    replace_statement,
    undecorate,
)

_NODE_MEMBERS = ("register_hook", "next_functions")
_INPLACE_CONSTRUCTOR = "def __init__(self, inplace=False):\n    self.inplace = inplace"


class CallableForm:
    """The edits for a whole family of classes. Building them raises Unfit where they would not be right."""

    def __init__(self, family: Sequence[Site], functions: Sequence[AutogradFunction], uniform: bool) -> None:
        """With `uniform`, `forward` and `backward` take a context even if they have no use for it."""
        self._family, self._functions = family, functions
        entries = [method for function in functions for method in (function.forward, function.backward) if method]
        # With `forward(self, ctx, x)`, the methods are already what this form makes of them.
        self._has_contexts = all(
            method.instance and not has_decorator(method.node, "classmethod") for method in entries
        )
        self._require_convertible()
        self._state = CallState(family, functions, uniform and not self._has_contexts)
        if self._has_contexts and self._state.with_context:
            raise Unfit("it keeps the state of a call on `self` as well as on its context")

    def _require_convertible(self) -> None:
        for cls in self._family:
            require_editable(cls)
            if applied := class_uses(cls).applied:
                raise Unfit(f"{applied[0].where} calls `apply` on the class, which has no instance to keep its state")
            if foreign := set(external_bases(cls)) - FUNCTION_BASES - {"builtins.object", "abc.ABC"}:
                raise Unfit(f"it is linked by inheritance to `{min(foreign)}`")
            for use in (use for instance in class_uses(cls).instances for use in instance.attributes):
                if use.module.attribute_of(use.node) in _NODE_MEMBERS:
                    raise Unfit(f"{use.where} needs an instance of `Function`")
        for function in self._functions:
            require_written_methods(function)
            for method in filter(None, (function.forward, function.backward)):
                if not method.context or bool(method.instance) != self._has_contexts or function.setup_context:
                    raise Unfit(f"`{method.node.name}` has no parameter for the instance")

    def edits(self) -> list[Edit]:
        edits = [edit for module, method in self._state.methods for edit in self._convert_method(module, method)]
        for function in self._functions:
            if bases := [
                base for base in function.node.bases if qualified_name(function.module, base) in FUNCTION_BASES
            ]:
                edits += self._convert_root(function, bases)
            # A subclass may need the guard for a `backward` that it inherits.
            if function.backward and double_backward_guard(function):
                module, method = function.backward.module, function.backward.node
                edits += decorate(module, method, once_differentiable(module, method), innermost=True)
        for use in (use for instance in self._state.instances for use in instance.applied):
            require_editable(use)
            edits += replace(use.module, use.module.parent(use.node), "{}", use.node)
        return edits + self._convert_direct_calls()

    def _convert_method(self, module: Module, method: ast.FunctionDef) -> list[Edit]:
        first, edits = receiver(method), []
        if not first:
            return []
        instance = unused_name(module, "self", method) if first.arg == "ctx" else first.arg
        context = "ctx" if first.arg == "ctx" else unused_name(module, "ctx", method)
        if instance != first.arg:
            edits += rename(module, first, instance)
        edits += [
            edit
            for decorator in method.decorator_list
            if last_name(decorator) == "staticmethod"
            for edit in undecorate(module, decorator)
        ]
        has_context = method.name in self._state.with_context
        for use in self_uses(module, method):
            access = module.parent(use)
            moves = has_context and isinstance(access, ast.Attribute) and self._state.is_on_context(access)
            name = context if moves else instance
            edits += rename(module, use, name) if name != use.id else []
        if method.name == "__init__":
            edits += self._drop_torch_constructor(module, method, instance)
        if has_context:
            edits += insert_parameter(module, method, context, after=first)
            edits += self._pass_context(module, method, context) + self._mirror(module, method, instance, context)
        return edits

    def _pass_context(self, module: Module, method: ast.FunctionDef, context: str) -> list[Edit]:
        edits, uses = [], self_uses(module, method)
        for name, call in method_uses(module, method):
            if name in self._state.with_context:
                if not call:
                    raise Unfit(f"`{name}` is used as a value")
                arguments = arguments_of(call)
                explicit = int(bool(arguments) and arguments[0] in uses and call in inherited_calls(module, method))
                edits += set_arguments(module, call, [*arguments[:explicit], context, *arguments[explicit:]])
        for access in self_accesses(module, method):
            edits += realign_needs_input_grad(module, access, 0, 1) if access.attr == "needs_input_grad" else []
        return edits

    def _mirror(self, module: Module, method: ast.FunctionDef, instance: str, context: str) -> list[Edit]:
        """Keep the instance's copy of a shared attribute up to date, and start from it where it may stay unset."""
        edits, shared = [], self._state.per_call & self._state.shared
        if method.name == "forward":
            unsettled = {
                name
                for function in self._functions
                for name in shared - effects(function.cls, "forward").settled
                if name in effects(function.cls, "__init__").settled or find_member(function.cls, name)
            }
            seeds = [f"{context}.{name} = {instance}.{name}" for name in sorted(unsettled)]
            edits += insert_at_start(module, method, *seeds) if seeds else []
        for access in self_accesses(module, method):
            if access.attr in shared and isinstance(access.ctx, ast.Store):
                edits += insert_after(
                    module, module.statement_of(access), f"{instance}.{access.attr} = {context}.{access.attr}"
                )
        return edits

    def _drop_torch_constructor(self, module: Module, method: ast.FunctionDef, instance: str) -> list[Edit]:
        owner = next((function for function in self._functions if function.node is module.parent(method)), None)
        if not owner or find_member(owner.cls, "__init__", skip_own=True) or self._gains_constructor(owner):
            return []
        edits = []
        for call in (call for call in inherited_calls(module, method) if last_name(call.func) == "__init__"):
            statement = module.statement_of(call)
            if flag := inplace_flag(owner, call):
                edits += replace_statement(module, statement, assignment(module, f"{instance}.inplace", "{}", flag))
            elif arguments_of(call) or any(qualified_name(module, node) in FUNCTION_BASES for node in walk(call)):
                edits += remove_statements(module, statement)
        return edits

    def _gains_constructor(self, function: AutogradFunction) -> bool:
        """Whether the class, or its base in the project, needs the constructor that `InplaceFunction` gave it."""
        return inherits(function.cls, [INPLACE_FUNCTION]) and (
            not own_member(function.cls, "__init__")
            or not any(qualified_name(function.module, base) == INPLACE_FUNCTION for base in function.node.bases)
        )

    def _convert_root(self, function: AutogradFunction, bases: list[ast.expr]) -> list[Edit]:
        module, node = function.module, function.node
        contexts = [self._has_contexts or name in self._state.with_context for name in ENTRY_POINTS]
        base = callable_base(module, node, *contexts)
        kept: list[Operand] = [base if old is bases[0] else old for old in node.bases if old not in bases[1:]]
        edits = set_bases(module, node, kept) + widen_tests(function_tests(self._family), function.cls, base)
        return edits + (add_method(module, node, _INPLACE_CONSTRUCTOR) if self._gains_constructor(function) else [])

    def _is_only_ours(self, method: Site) -> bool:
        """Whether the owner in `owner.forward` is always an instance of these classes."""
        assert isinstance(method.node, ast.Attribute)
        made = {instance.site for instance in self._state.instances}
        return made.issuperset(origins(Site(method.module, method.node.value), True))

    def _convert_direct_calls(self) -> list[Edit]:
        """`op.forward(x)` goes on running as plain code, with a context that nobody reads."""
        for name in (*CONTEXT_API, *self._state.with_context & {"backward"}):
            if outside := self._state.outside(name):
                raise Unfit(f"{outside[0].where} uses `{name}` of an instance")
        for cls in self._family:
            for use in class_uses(cls).members:
                is_inside = any(
                    use.module.contains(cls.node, use.node) for cls in self._family if cls.module is use.module
                )
                if not is_inside and use.module.attribute_of(use.node) in self._state.with_context:
                    raise Unfit(f"{use.where} calls one of its methods through the class")
        edits = []
        for use in dict.fromkeys(self._state.outside("forward") if "forward" in self._state.with_context else ()):
            module, call = use.module, use.module.call_of(use.node)
            if not call or not self._is_only_ours(Site(module, call.func)):
                raise Unfit(f"`forward` at {use.where} may belong to something else")
            require_editable(use)
            context = expression(module, "{}()", spell(module, "torch.autograd.function.FunctionCtx", call))
            edits += set_arguments(module, call, [context, *arguments_of(call)])
        return edits
