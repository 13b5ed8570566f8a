"""The direct form: static methods, with the constructor's arguments passed to `apply`."""

import ast
from functools import cached_property

from gradfix.analysis.functions import Instance, class_uses, has_plain_signature, own_methods
from gradfix.analysis.gradients import sources_of
from gradfix.analysis.graph import callees
from gradfix.analysis.names import (
    CONTEXT_API,
    AutogradFunction,
    Method,
    find_member,
    is_super_call,
    project_lineage,
    subclasses,
    undefined_context_names,
)
from gradfix.analysis.syntax import Site, all_parameters, default_of, has_decorator, uses_after, visible_bindings, walk
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.functions.legacy.common import (
    Unfit,
    double_backward_guard,
    is_added_elsewhere,
    lacks_context,
    realign_needs_input_grad,
    require_editable,
    require_written_methods,
)
from gradfix.codemods.functions.legacy.constructor import Constructor, constructor_of, lacks_settings
from gradfix.codemods.functions.legacy.merging import leads, merge_into_forward
from gradfix.codemods.functions.legacy.sites import Passed, settings_for_forward, use_apply
from gradfix.codemods.functions.legacy.state import (
    ENTRY_POINTS,
    effects,
    inherited_calls,
    lasting_attributes,
    receiver,
    self_uses,
)
from gradfix.model import Edit
from gradfix.rewrite.code import rename
from gradfix.rewrite.lists import arguments_of, insert_parameter, set_arguments, set_parameters
from gradfix.rewrite.statements import decorate, remove_statements

# Attributes that a `ctx` already has.
_TAKEN = frozenset({
    "metadata", "next_functions", "requires_grad", "materialize_grads", "saved_for_forward",
    "apply", "apply_jvp", "register_hook", "register_prehook",
})  # fmt: skip


def unset_attributes(function: AutogradFunction) -> set[str]:
    """What `forward` and `backward` read from their context although nothing puts it there."""
    methods = [method for method in (function.forward, function.setup_context, function.backward) if method]
    accesses = [access for method in methods for access in method.context_attributes()]
    stored = {access.attr for access in accesses if isinstance(access.ctx, ast.Store)}
    return {access.attr for access in accesses if not find_member(function.cls, access.attr)} - stored - CONTEXT_API


def _may_be_tensor(value: Site) -> bool:
    values = values_of(*value)
    if not values.certainly(Kind.UNKNOWN):
        return values.seen_as(Kind.TENSOR)
    sources = sources_of(value)
    return bool(sources.trainable) or any(map(_is_input_of_a_call, sources.unknown))


def _is_input_of_a_call(origin: Site) -> bool:
    """Whether it is a required parameter of a layer's `forward`, which is data more often than a setting."""
    module, node = origin
    method = module.function_of(node)
    return bool(isinstance(node, ast.arg) and method and method.name == "forward" and not default_of(method, node))


class DirectForm:
    """The edits that make one class static. Building them raises Unfit where that would not be right."""

    def __init__(self, function: AutogradFunction) -> None:
        self._function, self._cls, self._module = function, function.cls, function.module
        self._uses = class_uses(function.cls)
        self._entries = [method for method in (function.forward, function.backward) if method and function.owns(method)]
        self._is_related = len(project_lineage(self._cls)) > 1 or bool(subclasses(self._cls))
        self._constructor = constructor_of(function)
        self._context = self._choose_context_name()

    @cached_property
    def moved(self) -> Constructor | None:
        """The constructor, if its parameters and statements go to `forward`."""
        constructor, forward = self._constructor, self._function.forward
        if not constructor or not (constructor.is_needed or constructor.parameters or constructor.work()):
            return None
        applies = self._uses.applied or any(instance.applied for instance in self._uses.instances)
        works_without = not constructor.is_needed and (not forward or forward.is_static or applies)
        return None if works_without else constructor

    @property
    def keeps_constructor(self) -> bool:
        """Whether a constructor that `forward` does not need stays, for the sake of what else it does."""
        return bool(self._constructor and not self.moved and not self._constructor.is_idle)

    @property
    def _had_instances(self) -> bool:
        """Whether the methods were written for a real instance, and not for the context that `apply` passes."""
        forward = self._function.forward
        return bool(self.moved or (forward and not forward.is_static and not self._uses.applied))

    def _choose_context_name(self) -> str:
        named = [
            method.context.arg
            for method in self._entries
            if method.context and method.context.arg not in ("self", "cls")
        ]
        receivers = [receiver(method) for method in own_methods(self._cls)]
        own = {use for receiver in receivers for use in (receiver, *uses_after(self._module, receiver))}
        own.update(name for method in self._entries for name in undefined_context_names(self._module, method.node))
        own.update(
            use for method in self._entries for use in (method.context, *uses_after(self._module, method.context))
        )
        taken = {getattr(node, "id", getattr(node, "arg", "")) for node in walk(self._cls.node) if node not in own}
        return next(name for name in (*named, "ctx", "context", "ctx_", "ctx__") if name not in taken)

    def class_edits(self) -> list[Edit]:
        require_editable(self._cls)
        self._require_per_call_state()
        edits = [edit for method in self._entries for edit in self._make_static(method)]
        edits += [edit for helper in self._helpers() for edit in self._convert_helper(helper)]
        constructor = self._constructor
        if constructor and not self.keeps_constructor and self._module.contains(self._cls.node, constructor.node):
            edits += remove_statements(self._module, constructor.node)
        if self.moved:
            require_written_methods(self._function)
            edits += self._use_context(self.moved.node, receiver(self.moved.node))
            edits += merge_into_forward(self.moved, self._context)
        return edits

    def site_edits(self, instance: Instance) -> list[Edit]:
        if not self.moved and lacks_settings(self._function, instance):
            return use_apply(self._function, instance, settings_for_forward(self._function, instance))
        if self.keeps_constructor:
            raise Unfit("its constructor has effects of its own")
        if not self.moved:
            if arguments_of(instance.call) and (unset := unset_attributes(self._function)):
                raise Unfit(f"the arguments at {instance.site.where} never reach `{min(unset)}`")
            return use_apply(self._function, instance, Passed())
        values = self.moved.values_in(instance.call, instance.module, complete=leads(self._function))
        nodes = [value for value in values if isinstance(value, ast.expr)]
        if any(_may_be_tensor(Site(instance.module, node)) for node in nodes) or (nodes and self.moved.keeps_a_tensor):
            raise Unfit(f"{instance.site.where} may give its constructor a tensor, which must stay outside the graph")
        return use_apply(
            self._function,
            instance,
            Passed(values, [parameter.arg for parameter in self.moved.parameters], leads(self._function)),
        )

    def _require_per_call_state(self) -> None:
        is_stored = any(not instance.is_immediate for instance in self._uses.instances)
        is_used = self._uses.instances or self._uses.applied
        if self._had_instances and (is_stored or not is_used) and (lasting := lasting_attributes(self._cls)):
            raise Unfit(f"`{min(lasting)}` outlives a call")
        if self._had_instances and self._uses.instances and not all(map(has_plain_signature, self._entries)):
            raise Unfit("a decorator of its methods gets the instance")
        forward, backward = (effects(self._cls, name) for name in ENTRY_POINTS)
        if (
            self._had_instances
            and is_stored
            and self.moved
            and (stale := forward.stored & backward.found - forward.settled)
        ):
            raise Unfit(f"`{min(stale)}` may come from an earlier call")
        if self.moved and is_stored and not self.moved.can_run_again:
            raise Unfit("an instance is stored, and its constructor must run only once")
        if self.moved and not is_used and not self.moved.can_run_again and self.moved.builds_objects:
            raise Unfit("its constructor builds state that may outlive a call")

    def _make_static(self, method: Method) -> list[Edit]:
        module, node = self._module, method.node
        edits = [] if method.is_static else decorate(module, node, "staticmethod")
        if has_decorator(node, "classmethod") or (node.name == "forward" and self._function.setup_context):
            return edits
        if method.instance:
            if uses_after(module, method.instance):
                raise Unfit(f"`{node.name}` uses both `{method.instance.arg}` and a context")
            edits += set_parameters(
                module, node, [parameter for parameter in all_parameters(node) if parameter is not method.instance]
            )
        if lacks_context(self._function, method) and (
            not node.args.vararg or method.parameters or undefined_context_names(module, node)
        ):
            edits += insert_parameter(module, node, self._context)
            return edits + [
                edit for name in undefined_context_names(module, node) for edit in rename(module, name, self._context)
            ]
        if method is self._function.backward and self._had_instances:
            guard = double_backward_guard(self._function)
            edits += decorate(module, node, guard, innermost=True) if guard else []
        if not method.is_static and inherited_calls(module, node):
            raise Unfit(f"`{node.name}` calls a method of its base class")
        return edits + self._use_context(node, method.context)

    def _helpers(self) -> list[ast.FunctionDef]:
        """The instance methods that `forward`, `backward` and the constructor reach."""
        reached = {method.node for name in (*ENTRY_POINTS, "__init__") for method in effects(self._cls, name).methods}
        others = [
            method
            for method in own_methods(self._cls)
            if method.name not in (*ENTRY_POINTS, "__init__") and receiver(method)
        ]
        if self._had_instances and (unreached := [other for other in others if other not in reached]):
            raise Unfit(f"its method `{unreached[0].name}` needs an instance")
        return [other for other in others if other in reached and not self.keeps_constructor]

    def _convert_helper(self, helper: ast.FunctionDef) -> list[Edit]:
        module, first = self._module, receiver(helper)
        if helper.decorator_list or any(use.module.attribute_of(use.node) == helper.name for use in self._uses.members):
            raise Unfit(f"its method `{helper.name}` needs an instance")
        edits = decorate(module, helper, "staticmethod")
        if self_uses(module, helper):
            return edits + self._use_context(helper, first)
        return edits + set_parameters(
            module, helper, [parameter for parameter in all_parameters(helper) if parameter is not first]
        )

    def _use_context(self, method: ast.FunctionDef, parameter: ast.arg | None) -> list[Edit]:
        """Rename `self`: to the class where it reaches a member of the class, and else to the context."""
        module = self._module
        edits = rename(module, parameter, self._context) if parameter and parameter.arg != self._context else []
        for use in uses_after(module, parameter):
            access = module.parent(use)
            if isinstance(access, ast.Attribute) and (changed := self._use_class(access)):
                edits += changed
                continue
            edits += rename(module, use, self._context) if use.id != self._context else []
            if isinstance(access, ast.Attribute):
                edits += self._adjust_attribute(access)
            elif self._had_instances and not is_super_call(access) and access not in inherited_calls(module, method):
                self._require_context_will_do(method, use)
        return edits

    def _require_context_will_do(self, method: ast.FunctionDef, use: ast.Name) -> None:
        """A function may be handed the context for an instance that served one call, if it only uses its state."""
        call = self._module.parent(use)
        helpers = callees(self._module, call) if isinstance(call, ast.Call) else ()
        given = [(helper.function.module, helper.parameter_for(use)) for helper in helpers]
        names = {module.attribute_of(use) for module, parameter in given for use in uses_after(module, parameter)}
        is_state = all(
            name
            and not name.startswith("__")
            and name not in _TAKEN | {"needs_input_grad"}
            and not find_member(self._cls, name)
            for name in names
        )
        serves_once = self._uses.instances and all(instance.is_immediate for instance in self._uses.instances)
        if not (names and is_state and serves_once):
            raise Unfit(f"`{method.name}` uses the instance as a value")

    def _use_class(self, access: ast.Attribute) -> list[Edit]:
        """`self.member` becomes `F.member`. Nothing, if each call sets an attribute of that name itself."""
        module, name, member = self._module, self._function.name, find_member(self._cls, access.attr)
        if not member:
            if self._had_instances and is_added_elsewhere(self._cls, access.attr):
                raise Unfit(f"`{access.attr}` comes from a subclass or is attached to the class")
            return []
        forward, backward, constructor = (effects(self._cls, name) for name in (*ENTRY_POINTS, "__init__"))
        if access.attr in forward.stored | backward.stored | constructor.stored:
            if (
                access.attr
                in (forward.found | (backward.found - forward.settled) | constructor.found) - constructor.settled
            ):
                raise Unfit(f"`{access.attr}` is both a class attribute and state")
            return []
        if self._is_related or access.attr in ENTRY_POINTS:
            raise Unfit(f"`{access.attr}` is looked up on the instance")
        if [binding.node for binding in visible_bindings(module, name, access)] != [self._cls.node]:
            raise Unfit("its name does not mean the class inside its methods")
        assert isinstance(access.value, ast.Name)
        edits = rename(module, access.value, name)
        if isinstance(member.node, ast.FunctionDef) and receiver(member.node):
            call = module.call_of(access)
            if not call:
                raise Unfit(f"its method `{access.attr}` is used as a value")
            if self_uses(module, member.node):
                edits += set_arguments(module, call, [self._context, *arguments_of(call)])
        return edits

    def _adjust_attribute(self, access: ast.Attribute) -> list[Edit]:
        stored = set().union(*(effects(self._cls, name).stored for name in (*ENTRY_POINTS, "__init__")))
        was_instance = self.moved or any(not method.is_static for method in self._entries)
        if access.attr.startswith("__") and access.attr.endswith("__") and was_instance:
            raise Unfit(f"it reads `{access.attr}` of the instance")
        if access.attr in _TAKEN & stored and was_instance:
            return rename(self._module, access, f"{access.attr}_")
        if access.attr == "inplace" and access.attr not in stored and not self._constructor and was_instance:
            raise Unfit("`inplace` comes from the constructor of its base class")
        if access.attr == "needs_input_grad" and self.moved and self._function.forward:
            extra, inputs = len(self.moved.parameters), len(self._function.forward.parameters)
            return realign_needs_input_grad(
                self._module, access, extra * leads(self._function), extra * (not leads(self._function)), inputs
            )
        return []
