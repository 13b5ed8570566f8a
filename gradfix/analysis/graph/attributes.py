"""The one attribute resolver: what a variable or attribute holds, and which classes a value is an instance of."""

import ast
import re
from itertools import pairwise

from gradfix.analysis.graph.walker import Mark, follow
from gradfix.analysis.names import (
    class_of_method,
    class_of_self,
    find_member,
    function_of_method,
    is_class,
    is_store,
    meanings,
    modules_of_relatives,
    qualified_name,
    references,
    relatives,
    self_attributes,
    subclasses,
)
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Project,
    Site,
    argument,
    assigned_value,
    called_name,
    calls_at,
    ends_tangled,
    is_tangled,
    is_target,
    per_round,
    reaching,
    returns_of,
    uses_after,
)

_WORD = re.compile(r"\w")
# Methods and wrappers of an `nn.Module` whose result is called like the module itself.
_SAME_MODULE = frozenset({"cuda", "cpu", "to", "eval", "train", "float", "double", "half"})
_MODULE_WRAPPERS = frozenset({"torch.nn.DataParallel", "torch.nn.parallel.DistributedDataParallel"})


@per_round(on_cycle=())
def held_values(site: Site) -> tuple[Site, ...]:
    """The expressions, `def`s, `class`es and parameters whose value `site` may have, without following calls."""
    trail = follow([site], lambda place: direct_sources(place) or [Mark.END])
    return tuple(dict.fromkeys([*trail.ends, *trail.lost]))


def making_calls(site: Site) -> list[tuple[Module, ast.Call]]:
    """Those of them that are calls."""
    return [(module, node) for module, node in held_values(site) if isinstance(node, ast.Call)]


def direct_sources(site: Site) -> list[Site]:
    """One step back through a variable, an attribute or a choice."""
    module, node = site
    if type(node) is ast.IfExp:
        return [Site(module, node.body), Site(module, node.orelse)]
    if type(node) is ast.BoolOp:
        return [Site(module, operand) for operand in node.values]
    if type(node) is not ast.Name and type(node) is not ast.Attribute:
        return [Site(module, node.value)] if type(node) is ast.NamedExpr else []
    if type(node.ctx) is ast.Store:
        value = assigned_value(module, node)
        return [Site(module, value)] if value else []
    if type(node) is ast.Name:
        bindings = reaching(module, node)
        if is_tangled(module, bindings):
            return []
        if bindings and ast.alias not in [type(binding.node) for binding in bindings]:
            return [Site(module, binding.node) for binding in bindings]
    if symbols := meanings(module, node):
        return [symbol for symbol in symbols if isinstance(symbol, Site)]
    return attribute_stores(module, node) if isinstance(node, ast.Attribute) else []


def attribute_stores(module: Module, read: ast.Attribute) -> list[Site]:
    """What may give its value to an attribute of an instance, or of a Function's context."""
    if cls := class_of_context(module, read.value):
        return _context_stores(cls, read.attr)
    if module.call_of(read) and not _may_be_member(module.project, read.attr):
        return []
    return [store for cls in classes_of(Site(module, read.value)) for store in attribute_definitions(cls, read.attr)]


@per_round()
def _may_be_member(project: Project, name: str) -> bool:
    """A test of the text, which spares following the receiver of each `x.view(...)`."""
    for path in project.mentioning(name):
        for before, after in pairwise(project.draft(path).text.split(name)):
            is_whole = not _WORD.search(before[-1:] + after[:1])
            is_stored = after.lstrip(" ").startswith(("=", ":", ",", ")", "]", "in "))
            if is_whole and (is_stored or before.endswith(("def ", "class ", "as "))):
                return True
    return False


def class_of_context(module: Module, node: ast.AST) -> Site | None:
    """The Function, if `node` is the context parameter of one of its static methods."""
    bindings = reaching(module, node) if isinstance(node, ast.Name) else []
    if len(bindings) != 1 or not isinstance(method := bindings[0].scope, FunctionNode) or not method.decorator_list:
        return None
    function = function_of_method(Site(module, method))
    methods = (function.forward, function.setup_context, function.backward) if function else ()
    is_context = any(found and found.is_static and found.context is bindings[0].node for found in methods)
    return function.cls if function and is_context else None


@per_round(on_cycle=[])
def _context_stores(cls: Site, name: str) -> list[Site]:
    """Each `ctx.name = ...` in the static methods of a Function and of its relatives."""
    stores = [(module, store) for module in modules_of_relatives(cls) for store in module.stores(name)]
    return [Site(module, store) for module, store in stores if class_of_context(module, store.value) in relatives(cls)]


@per_round(on_cycle=())
def attribute_definitions(cls: Site, name: str) -> tuple[Site, ...]:
    """What may give an instance's attribute its value: each stored `self.name`, and class members."""
    members = [member for relative in (cls, *subclasses(cls)) if (member := find_member(relative, name))]
    return (*filter(is_store, self_attributes(cls, name)), *dict.fromkeys(members))


@per_round(on_cycle=())
def classes_of(site: Site) -> tuple[Site, ...]:
    """The project's classes that the value is seen to be an instance of. It may also be something else."""
    if cls := class_of_self(*site):
        return (cls,)
    found: list[Site] = []
    for module, node in making_calls(site):
        if wrapped := wrapped_module(module, node):
            found += classes_of(Site(module, wrapped))
        for callee in held_values(Site(module, node.func)):
            if is_class(callee):
                found.append(callee)
            elif isinstance(callee.node, FunctionNode):
                found += [cls for value in returned_values(callee) for cls in classes_of(value)]
    return tuple(dict.fromkeys(found))


def wrapped_module(module: Module, call: ast.Call) -> ast.expr | None:
    """`model`, for `model.cuda()` or `DataParallel(model)`."""
    if isinstance(call.func, ast.Attribute) and call.func.attr in _SAME_MODULE:
        return call.func.value
    is_wrapper = called_name(call).endswith("Parallel") and qualified_name(module, call.func) in _MODULE_WRAPPERS
    return argument(call, 0, "module") if is_wrapper else None


def reads_of(target: Site) -> list[Site] | None:
    """The places that may read what is stored in a variable or on `self`; None for other targets."""
    module, node = target
    if isinstance(node, ast.arg):
        return [Site(module, use) for use in uses_after(module, node)]
    if isinstance(node, ast.Name):
        cls = class_of_method(module, node)
        if ends_tangled(module, uses := uses_after(module, node)):
            return None
        updates = [Site(module, use) for use in uses if is_target(use)]
        return list(dict.fromkeys([*references(target), *updates, *(attribute_reads(cls, node.id) if cls else ())]))
    if isinstance(node, ast.Attribute) and (cls := class_of_self(module, node.value)):
        updates = [access for access in self_attributes(cls, node.attr) if access.module.update_of(access.node)]
        return [*attribute_reads(cls, node.attr), *updates]
    return None


@per_round(on_cycle=[])
def attribute_reads(cls: Site, name: str) -> list[Site]:
    """Each `x.name` that is read where `x` is seen to be an instance of the class."""
    family = set(relatives(cls))
    found = [site for site in self_attributes(cls, name) if not is_store(site)]
    for module in dict.fromkeys(use.module for relative in family for use in constructions(relative)):
        for node in module.attributes(name):
            outside = isinstance(node.ctx, ast.Load) and Site(module, node) not in found
            if outside and family.intersection(classes_of(Site(module, node.value))):
                found.append(Site(module, node))
    return found


@per_round(on_cycle=[])
def constructions(cls: Site) -> list[Site]:
    return [Site(*call) for call in calls_at(references(cls))]


def returned_values(function: Site) -> list[Site]:
    module, node = function
    if isinstance(node, ast.Lambda):
        return [Site(module, node.body)]
    assert isinstance(node, FunctionNode)
    return [Site(module, statement.value) for statement in returns_of(module, node) if statement.value]


def is_buffer(module: Module, name: str) -> bool:
    """Whether the file registers a buffer of this name."""
    first_arguments = [given for call in module.calls("register_buffer") for given in call.args[:1]]
    return any(isinstance(constant, ast.Constant) and constant.value == name for constant in first_arguments)
