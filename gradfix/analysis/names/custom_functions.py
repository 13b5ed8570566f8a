"""The project's custom autograd Functions, and the role of each parameter of their methods."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from functools import cached_property

from gradfix.analysis.names.classes import (
    class_of_method,
    external_bases,
    find_member,
    is_nn_module,
    own_member,
    project_lineage,
    subclasses,
)
from gradfix.analysis.names.references import apply_references, references
from gradfix.analysis.names.symbols import meaning, qualified_name
from gradfix.analysis.syntax import (
    Module,
    Site,
    assignment_targets,
    bindings_in,
    calls_at,
    has_decorator,
    has_unpacking,
    last_name,
    per_round,
    positional_parameters,
    returns_of,
    uses_after,
    visible_bindings,
    walk,
)

INPLACE_FUNCTION = "torch.autograd.function.InplaceFunction"
FUNCTION_BASES = frozenset({"torch.autograd.Function", INPLACE_FUNCTION})
CONTEXT_API = frozenset({
    "save_for_backward", "save_for_forward", "saved_tensors", "saved_variables", "needs_input_grad", "mark_dirty",
    "mark_non_differentiable", "mark_shared_storage", "set_materialize_grads",
})  # fmt: skip
_CONTEXT_NAMES = frozenset({"self", "ctx", "context", "cls"})


@dataclass(frozen=True, eq=False)
class Method:
    """`forward`, `backward` or `setup_context`.

    `context` is the parameter that holds per-call state (`self`, in a legacy class). `instance` is a `self` or `cls`
    that stands before it. `parameters` are the positional inputs or gradients after them.
    """

    module: Module
    node: ast.FunctionDef
    instance: ast.arg | None
    context: ast.arg | None
    parameters: tuple[ast.arg, ...]

    @property
    def site(self) -> Site:
        return Site(self.module, self.node)

    @property
    def returns(self) -> list[ast.Return]:
        return returns_of(self.module, self.node)

    @property
    def results(self) -> list[Site]:
        """The expressions that it returns."""
        return [Site(self.module, statement.value) for statement in self.returns if statement.value]

    @property
    def implicit(self) -> int:
        """How many leading parameters no call writes."""
        return bool(self.instance) + bool(self.context)

    @property
    def is_static(self) -> bool:
        return has_decorator(self.node, "staticmethod") or has_decorator(self.node, "classmethod")

    def context_attributes(self, *names: str) -> list[ast.Attribute]:
        """Each `ctx.name` in the method, read or stored; with no names, all of them."""
        accesses = parameter_attributes(self.module, self.context)
        return [access for access in accesses if not names or access.attr in names]

    def context_calls(self, name: str) -> list[ast.Call]:
        """Each `ctx.name(...)` in the method."""
        return [call for access in self.context_attributes(name) if (call := self.module.call_of(access))]


@dataclass(frozen=True, eq=False)
class AutogradFunction:
    """A subclass of torch's `Function`, or a class in the callable form. Its methods may be inherited.

    In the callable form the class is a plain one, and `adapter` is the Function that runs its methods.
    """

    cls: Site
    node: ast.ClassDef
    adapter: Site | None = None

    @property
    def module(self) -> Module:
        return self.cls.module

    @property
    def name(self) -> str:
        return self.node.name

    @cached_property
    def forward(self) -> Method | None:
        return self._method("forward")

    @cached_property
    def backward(self) -> Method | None:
        return self._method("backward") or self._method("vjp")

    @cached_property
    def setup_context(self) -> Method | None:
        return self._method("setup_context")

    @property
    def inputs(self) -> tuple[ast.arg, ...]:
        """The parameters of `forward` that `apply` fills."""
        return self.forward.parameters if self.forward else ()

    def in_forward(self, node: ast.AST) -> Site:
        """The place of a parameter or an expression of `forward`, which may be inherited from another file."""
        assert self.forward
        return Site(self.forward.module, node)

    @cached_property
    def may_have_setup_context(self) -> bool:
        """Whether `forward` may rightly take no context: the method can also be added from outside the class."""
        if any(find_member(relative, "setup_context") for relative in (self.cls, *subclasses(self.cls))):
            return True
        if {base.partition(".")[0] for base in external_bases(self.cls)} - {"torch", "builtins", "abc", "typing"}:
            return True
        modules = self.cls.project.modules_mentioning("setup_context", lambda text: ".setup_context" in text)
        owners = [meaning(module, store.value) for module in modules for store in module.stores("setup_context")]
        return self.cls in owners or bool(owners and self.node.decorator_list)

    def owns(self, method: Method | None) -> bool:
        """Whether the method is written in this class, and not inherited."""
        return method is not None and method.module.parent(method.node) is self.node

    def _method(self, name: str) -> Method | None:
        member = find_member(self.cls, name)
        if not member or not isinstance(member.node, ast.FunctionDef):
            return None
        module, node = member.module, member.node
        has_instance, has_context = self._leading_roles(module, node)
        rest = positional_parameters(node)
        instance = rest.pop(0) if has_instance and rest else None
        context = rest.pop(0) if has_context and rest else None
        return Method(module, node, instance, context, tuple(rest))

    def _leading_roles(self, module: Module, node: ast.FunctionDef) -> tuple[bool, bool]:
        """Whether the method begins with an instance, and with a context."""
        if self.adapter:
            delegation = _delegation(self.adapter, node.name)
            return True, bool(delegation and not isinstance(delegation.args[0], ast.Starred))
        is_classmethod = has_decorator(node, "classmethod")
        if node.name == "forward" and find_member(self.cls, "setup_context"):
            return is_classmethod, False
        first, second, *_ = [*positional_parameters(node), None, None]
        if is_classmethod or (_acts_as_context(module, second) and not _acts_as_context(module, first)):
            return True, True
        if first and second and _is_spare_self(module, first, second):
            return True, True
        if first and first.arg not in _CONTEXT_NAMES and not _acts_as_context(module, first):
            spare = self._spare_parameters(node)
            if spare in ({0}, {1}):
                return False, spare == {1}
        return False, not _lacks_context(module, node, first)

    def _spare_parameters(self, method: ast.FunctionDef) -> set[int]:
        """How many parameters the method has beyond what it is seen to be given. One of them is the context."""
        parameters = positional_parameters(method)
        if method.args.vararg or method.args.defaults:
            return set()
        if method.name == "forward" and not find_member(self.cls, "apply"):
            return {len(parameters) - len(call.args) - len(call.keywords) for call in _calls_of_apply(self.cls)}
        forward = self.forward if method.name == "backward" else None
        if not forward:
            return set()
        if forward.context and forward.context.arg == parameters[0].arg:
            return {1}
        # A `backward` that takes too few gradients has no spare parameter either, so the names must agree.
        is_all_gradients = len({parameter.arg[0] for parameter in parameters}) == 1
        values = [result.node for result in forward.results] * is_all_gradients
        return {len(parameters) - len(value.elts) for value in values if isinstance(value, ast.Tuple)}


def _is_spare_self(module: Module, first: ast.arg, second: ast.arg) -> bool:
    """`forward(self, ctx, x)`, where `ctx` is no input that happens to have this name."""
    if (first.arg, second.arg) != ("self", "ctx") or _acts_as_context(module, first):
        return False
    uses = uses_after(module, second)
    return all(module.attribute_of(use) and not module.call_of(module.parent(use)) for use in uses)


def _calls_of_apply(cls: Site) -> list[ast.Call]:
    """The calls of `F.apply`, and of its aliases, that spell out their arguments."""
    methods = apply_references(cls)
    aliases = [Site(module, target) for module, node in methods for target in assignment_targets(module, node)]
    uses = [*methods, *(use for alias in aliases for use in references(alias))]
    return [call for _, call in calls_at(uses) if not has_unpacking(call)]


def parameter_attributes(module: Module, parameter: ast.arg | None) -> list[ast.Attribute]:
    """Each `parameter.name`, read or stored."""
    return [parent for parent in map(module.parent, uses_after(module, parameter)) if isinstance(parent, ast.Attribute)]


def _acts_as_context(module: Module, parameter: ast.arg | None) -> bool:
    return any(module.attribute_of(use) in CONTEXT_API for use in uses_after(module, parameter))


def _lacks_context(module: Module, method: ast.FunctionDef, first: ast.arg | None) -> bool:
    """Whether the first parameter is an input or a gradient."""
    if first is None:
        return method.args.vararg is None or undefined_context_names(module, method) != []
    if first.arg in _CONTEXT_NAMES or _acts_as_context(module, first):
        return False
    takes_nothing_else = len(positional_parameters(method)) == 1 and not method.args.vararg
    if undefined_context_names(module, method) or (takes_nothing_else and method.name == "backward"):
        return True
    cls = module.parent(method)
    stored = {node.attr for node in walk(cls) if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)}
    known = stored | {node.name for node in walk(cls) if isinstance(node, ast.FunctionDef)}
    return any(_is_used_as_tensor(module, use, known) for use in uses_after(module, first))


def _is_used_as_tensor(module: Module, use: ast.Name, context_attributes: set[str]) -> bool:
    parent = module.parent(use)
    if isinstance(parent, ast.Attribute):
        is_tensor_like = module.call_of(parent) or parent.attr in ("shape", "data", "T")
        return bool(is_tensor_like) and parent.attr not in context_attributes
    if isinstance(parent, ast.Call):
        package = (qualified_name(module, parent.func) or "").partition(".")[0]
        return package in ("torch", "numpy") and last_name(parent.func) not in ("forward", "backward")
    if isinstance(parent, ast.Assign) and isinstance(alias := parent.targets[0], ast.Name):
        later = [mention for mention in uses_after(module, alias) if mention.lineno > use.lineno]
        return any(_is_used_as_tensor(module, name, context_attributes) for name in later)
    if isinstance(parent, ast.Compare):
        return not isinstance(parent.ops[0], ast.Is | ast.IsNot)
    returned = isinstance(parent, ast.Tuple) and isinstance(module.parent(parent), ast.Return)
    return returned or isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Subscript | ast.Return | ast.AugAssign)


def undefined_context_names(module: Module, method: ast.FunctionDef) -> list[ast.Name]:
    """Each `self.x` or `ctx.x` in a method that has no such name."""
    inside = [name for name in module.names("self", "ctx") if module.contains(method, name)]
    return [name for name in inside if module.attribute_of(name) and not visible_bindings(module, name.id, name)]


@per_round()
def autograd_function(cls: Site) -> AutogradFunction | None:
    """The Function that a class is, if it is one."""
    if not isinstance(cls.node, ast.ClassDef):
        return None
    bases = external_bases(cls)
    if FUNCTION_BASES.intersection(bases):
        # With `nn.Module` as the earlier base, both calling and `apply` are the Module's.
        first = next(base for base in bases if base in FUNCTION_BASES or base.startswith("torch.nn."))
        return AutogradFunction(cls, cls.node) if first in FUNCTION_BASES else None
    adapter = next(filter(None, map(_own_adapter, project_lineage(cls))), None)
    return adapter and AutogradFunction(cls, cls.node, adapter)


@per_round(on_cycle=())
def autograd_functions(module: Module) -> tuple[AutogradFunction, ...]:
    """The Functions that a file defines. Adapters are left out: the classes they run stand for them."""
    classes = [Site(module, node) for node in module.nodes(ast.ClassDef)]
    found = [function for cls in classes if (function := autograd_function(cls))]
    adapters = {function.adapter for function in found}
    return tuple(function for function in found if function.cls not in adapters)


def mixin_users(module: Module, name: str) -> list[AutogradFunction]:
    """The Functions in other files that inherit from a plain class of this file that has the method."""
    classes = [Site(module, definition) for definition in module.nodes(ast.ClassDef)]
    plain = [site for site in classes if not autograd_function(site) and not is_nn_module(site)]
    users = [user for site in plain if own_member(site, name) for user in subclasses(site)]
    return [function for user in users if user.module is not module and (function := autograd_function(user))]


def function_of_method(method: Site) -> AutogradFunction | None:
    cls = class_of_method(*method)
    return cls and autograd_function(cls)


def function_around(module: Module, node: ast.AST) -> AutogradFunction | None:
    """The Function in one of whose methods the node stands."""
    method = module.function_of(node)
    return function_of_method(Site(module, method)) if method else None


def _own_adapter(cls: Site) -> Site | None:
    """`Adapter`, if the class's `__call__` is `return Adapter.apply(*inputs, self)` and that runs its `forward`."""
    member = own_member(cls, "__call__")
    if not member or not isinstance(method := member.node, ast.FunctionDef) or not method.args.args:
        return None
    match method.body[-1]:
        case ast.Return(ast.Call(ast.Attribute(owner, "apply"), [ast.Starred(), ast.Name(last)])):
            adapter = meaning(cls.module, owner) if last == method.args.args[0].arg else None
            return adapter if isinstance(adapter, Site) and _delegation(adapter, "forward") else None
    return None


def _delegation(adapter: Site, name: str) -> ast.Call | None:
    """The adapter's call of `ctx.op.<name>(...)`."""
    for binding in bindings_in(adapter.module, adapter.node, name):
        for node in walk(binding.node):
            match node:
                case ast.Call(ast.Attribute(ast.Attribute(), attr), [_, *_]) if attr == name:
                    return node
    return None
