"""Every use of a Function class and of its instances, sorted by what it would take to rewrite it."""

import ast
from dataclasses import dataclass, field

from gradfix.analysis.graph import attribute_reads, destinations, goes_to
from gradfix.analysis.names import (
    class_of_method,
    class_of_self,
    is_class,
    is_super_call,
    meanings,
    qualified_name,
    references,
)
from gradfix.analysis.syntax import Module, Project, Site, assignment_targets, has_decorator, per_round, uses_after


@dataclass
class Instance:
    """One place that constructs the class, and the expressions at which that instance is used."""

    module: Module
    call: ast.Call
    called: list[Site] = field(default_factory=list)
    applied: list[Site] = field(default_factory=list)
    attributes: list[Site] = field(default_factory=list)
    escapes: list[Site] = field(default_factory=list)

    @property
    def site(self) -> Site:
        return Site(self.module, self.call)

    @property
    def is_immediate(self) -> bool:
        """Whether it is used once, right where it is made."""
        return self.site in (*self.called, *self.applied, *self.attributes)

    @property
    def as_layer(self) -> list[Site]:
        """Where it is given to `nn.Sequential`, which has always refused anything but a Module."""
        calls = [(use, use.module.parent(use.node)) for use in self.escapes]
        names = [(use, qualified_name(use.module, call.func)) for use, call in calls if isinstance(call, ast.Call)]
        return [use for use, name in names if name == "torch.nn.Sequential"]

    def uses_of(self, name: str) -> list[Site]:
        return [use for use in self.attributes if use.module.attribute_of(use.node) == name]

    def later_uses_of(self, name: str) -> list[Site]:
        """Each `x` of an `x.name` where `x` is this instance after it was passed on or put in a container."""
        later = [use for escape in self.escapes for use in onward_uses(escape)]
        return [use for use in later if use.module.attribute_of(use.node) == name]


@dataclass
class Uses:
    """`applied` holds each `F` of an `F.apply`, and `members` each of another `F.name`; `escapes` use it as a value."""

    instances: list[Instance] = field(default_factory=list)
    applied: list[Site] = field(default_factory=list)
    members: list[Site] = field(default_factory=list)
    escapes: list[Site] = field(default_factory=list)


@per_round()
def class_uses(cls: Site) -> Uses:
    uses = Uses()
    for site in dict.fromkeys((*references(cls), *_reads_through_instances(cls))):
        module, node = site
        parent = module.parent(node)
        if isinstance(parent, ast.ClassDef) or is_super_call(parent):
            continue
        if is_applied_twice(site):
            uses.escapes.append(site)
        elif attribute := module.attribute_of(node):
            (uses.applied if attribute == "apply" else uses.members).append(site)
        elif call := module.call_of(node):
            uses.instances.append(instance_at(module, call))
        else:
            uses.escapes.append(site)
    uses.escapes += _values_of_cls(cls)
    return uses


def _reads_through_instances(cls: Site) -> list[Site]:
    """Each `self.F`, for a class that is nested in another."""
    outer = class_of_method(*cls)
    return attribute_reads(outer, cls.node.name) if outer and isinstance(cls.node, ast.ClassDef) else []


def is_applied_twice(site: Site) -> bool:
    """Whether this is the `F` of `F.apply(a)(x)`, which stands for `F(a)(x)`."""
    call = site.module.method_call(site.node, "apply")
    return bool(call and site.module.call_of(call))


def _values_of_cls(cls: Site) -> list[Site]:
    """Each place where a classmethod constructs or hands out its `cls`."""
    module = cls.module
    methods = [method for method in own_methods(cls) if has_decorator(method, "classmethod") and method.args.args]
    uses = [use for method in methods for use in uses_after(module, method.args.args[0])]
    return [Site(module, use) for use in uses if not module.attribute_of(use) and not is_super_call(module.parent(use))]


def instance_at(module: Module, call: ast.Call) -> Instance:
    instance = Instance(module, call)
    for use in dict.fromkeys((*destinations(instance.site), *_unseen_reads(module, call))):
        parent = use.module.parent(use.node)
        if use.module.call_of(use.node):
            instance.called.append(use)
        elif attribute := use.module.attribute_of(use.node):
            (instance.applied if attribute == "apply" else instance.attributes).append(use)
        elif not isinstance(parent, ast.Compare | ast.If | ast.IfExp | ast.Expr):
            instance.escapes.append(use)
    return instance


def _unseen_reads(module: Module, call: ast.Call) -> list[Site]:
    """For an instance kept as `self.op`, each `x.op` whose `x` could be the holder."""
    found = []
    for target in assignment_targets(module, call):
        if isinstance(target, ast.Attribute) and (holder := class_of_self(module, target.value)):
            accesses = outside_attributes(holder, target.attr)
            found += [access for access in accesses if isinstance(getattr(access.node, "ctx", None), ast.Load)]
            found += _fetches(module.project, target.attr)
    return found


def _fetches(project: Project, name: str) -> list[Site]:
    """Each `getattr(x, "name")`."""
    return [
        Site(module, call)
        for module in filter(None, map(project.module, project.mentioning(name)))
        for call in module.calls("getattr")
        if any(isinstance(key, ast.Constant) and key.value == name for key in call.args[1:2])
    ]


def outside_attributes(cls: Site, name: str) -> list[Site]:
    """Each `x.name` in the project where `x` is no `self`, module or class, so that it may be an instance of `cls`."""
    return [
        Site(module, node)
        for module in filter(None, map(cls.project.module, cls.project.mentioning(name)))
        for node in module.attributes(name)
        if not (class_of_self(module, node.value) or is_super_call(node.value) or _is_namespace(module, node.value))
    ]


def _is_namespace(module: Module, node: ast.expr) -> bool:
    found = meanings(module, node)
    return bool(found) and all(is_class(symbol) for symbol in found if isinstance(symbol, Site))


@per_round(on_cycle=())
def onward_uses(value: Site) -> tuple[Site, ...]:
    """The places that are seen to get the value, and those at which it goes out of sight."""
    idle = ast.Attribute | ast.Subscript | ast.Compare
    ends = [end for end in goes_to(value).ends if not (end.slots and isinstance(end.module.parent(end.node), idle))]
    return tuple(dict.fromkeys(end.site for end in ends))


def own_methods(cls: Site) -> list[ast.FunctionDef]:
    assert isinstance(cls.node, ast.ClassDef)
    return [function for function in cls.module.nodes(ast.FunctionDef) if class_of_method(cls.module, function) == cls]
