"""For the callable form: which attributes move to the context of a call, and which methods need that context."""

import ast
from collections.abc import Iterator, Sequence

from gradfix.analysis.functions import class_uses, outside_attributes, own_methods
from gradfix.analysis.graph import callees
from gradfix.analysis.names import CONTEXT_API, AutogradFunction, find_member, is_store, is_super_call
from gradfix.analysis.syntax import Module, Site, last_name, uses_after
from gradfix.codemods.functions.legacy.common import Unfit
from gradfix.codemods.functions.legacy.state import (
    ENTRY_POINTS,
    effects,
    inherited_calls,
    lasting_attributes,
    receiver,
    self_accesses,
    self_uses,
)


class CallState:
    """`per_call` attributes move to the context; the `shared` ones are also seen outside a call."""

    def __init__(self, family: Sequence[Site], functions: Sequence[AutogradFunction], uniform: bool) -> None:
        self._family, self._functions = family, functions
        self.methods = [(cls.module, method) for cls in family for method in own_methods(cls)]
        self.instances = [instance for cls in family for instance in class_uses(cls).instances]
        self.running = {
            method.node for f in functions for name in ENTRY_POINTS for method in effects(f.cls, name).methods
        }
        self._private = self._private_method_names()
        self.per_call, self.shared = self._sort_attributes()
        self.with_context = self._names_that_need_context(uniform)

    def outside(self, name: str) -> list[Site]:
        """The places outside the classes' own methods that may use an attribute of an instance."""
        uses = [use for instance in self.instances for use in (*instance.uses_of(name), *instance.later_uses_of(name))]
        seen = [Site(use.module, use.module.parent(use.node)) for use in uses]
        if name in ENTRY_POINTS or name in CONTEXT_API:
            return seen
        own = {access for module, method in self.methods for access in self_accesses(module, method)}
        return seen + [access for access in outside_attributes(self._family[0], name) if access.node not in own]

    def _private_method_names(self) -> set[str]:
        """The methods that only ever run within `forward` or `backward`, so that they can be given its context."""
        names = {method.name for _, method in self.methods if method in self.running and receiver(method)}
        names -= {
            method.name for _, method in self.methods if method.decorator_list and method.name not in ENTRY_POINTS
        }
        names = {name for name in names if name in ENTRY_POINTS or not self.outside(name)}
        while True:
            exposed = {
                name
                for module, method in self.methods
                for name, call in method_uses(module, method)
                if not call or method.name not in names
            }
            if not exposed & (names - set(ENTRY_POINTS)):
                return names
            names -= exposed - set(ENTRY_POINTS)

    def _sort_attributes(self) -> tuple[set[str], set[str]]:
        """The attributes that move to the context, and those of them that the instance must keep showing."""
        if self.outside("backward"):
            return set(), set()
        classes = [function.cls for function in self._functions]
        per_call = {name for cls in classes for name in effects(cls, "forward").stored & effects(cls, "backward").found}
        per_call -= {name for cls in classes for name in lasting_attributes(cls)}
        shared = {name for name in per_call if self.outside(name) or any(find_member(cls, name) for cls in classes)}
        per_call -= {name for name in shared if any(map(is_store, self.outside(name)))}
        per_call -= {"op", "metadata", "name", "requires_grad", "next_functions", "materialize_grads", "apply"}
        for module, method in self.methods:
            if method in self.running and self._lends_instance(module, method):
                return set(), set()
            for access in self_accesses(module, method):
                is_set = not isinstance(access.ctx, ast.Load)
                if method.name not in self._private:
                    shared.add(access.attr)
                    if method in self.running or (is_set and method.name != "__init__"):
                        per_call.discard(access.attr)
                elif is_set and not isinstance(module.statement_of(access), ast.Assign | ast.AugAssign | ast.AnnAssign):
                    per_call.discard(access.attr)
        # What an instance of one class sets per call, one of another class may get from its constructor alone.
        given = {name for cls in classes for name in effects(cls, "backward").found - effects(cls, "forward").stored}
        return per_call - given - {name for cls in classes for name in effects(cls, "forward").found}, shared

    def _lends_instance(self, module: Module, method: ast.FunctionDef) -> bool:
        """Whether other code gets the instance itself, and so may reach any attribute."""
        lent = False
        for use in self_uses(module, method):
            parent = module.parent(use)
            if isinstance(parent, ast.Attribute) or is_super_call(parent) or parent in inherited_calls(module, method):
                continue
            lent = True
            for callee in callees(module, parent) if isinstance(parent, ast.Call) else ():
                uses = uses_after(callee.function.module, callee.parameter_for(use))
                if any(callee.function.module.attribute_of(name) in CONTEXT_API for name in uses):
                    raise Unfit(f"the function at {callee.function.where} uses the instance as a context")
        return lent

    def is_on_context(self, access: ast.Attribute) -> bool:
        return access.attr in CONTEXT_API or access.attr in self.per_call

    def _names_that_need_context(self, uniform: bool) -> set[str]:
        names = {name for name in ENTRY_POINTS if uniform and not self.outside(name)}
        for module, method in self.methods:
            accesses = self_accesses(module, method)
            if method.name in self._private and any(map(self.is_on_context, accesses)):
                names.add(method.name)
            elif used := [access.attr for access in accesses if access.attr in CONTEXT_API]:
                raise Unfit(f"`{method.name}` uses `{used[0]}` and may run outside a call")
        while callers := {
            method.name
            for module, method in self.methods
            if method.name not in names and any(name in names for name, _ in method_uses(module, method))
        }:
            if exposed := callers - self._private:
                raise Unfit(f"`{min(exposed)}` runs `forward` or `backward` itself")
            names |= callers
        return names


def method_uses(module: Module, method: ast.FunctionDef) -> Iterator[tuple[str, ast.Call | None]]:
    """Each name that a method looks up on its instance or base class, with the call of it if there is one."""
    yield from ((access.attr, module.call_of(access)) for access in self_accesses(module, method))
    yield from ((last_name(call.func) or "", call) for call in inherited_calls(module, method))
