"""Whether an element type or a rank is proved, or rests on a guess or on something that other code may change.

`values_of` tells what the code in sight gives a value. Looking for what could overturn that is dear, so it is done
only for a fix that is about to be called safe.
"""

import ast
from collections.abc import Callable

from gradfix.analysis.graph import (
    callees,
    calls_of,
    destinations,
    follow,
    goes_to,
    has_unseen_callers,
    reads_of,
)
from gradfix.analysis.names import class_of_method, is_store, is_wrapped, qualified_name
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Project,
    Site,
    argument,
    body_of,
    is_target,
    keyword,
    last_name,
    per_round,
)
from gradfix.analysis.torch_ops import OPERATIONS, RESHAPERS, words
from gradfix.analysis.values import tables
from gradfix.analysis.values.model import Kind
from gradfix.analysis.values.outside_stores import is_set_from_outside
from gradfix.analysis.values.query import values_of, witness_of

_SETS_ELEMENTS = {*tables.CASTS, *tables.TENSOR_TYPES, *tables.COMPARISONS, *words("argmax argmin nonzero len size")}
_SETS_RANK = {*tables.RESHAPING, *tables.SIZED_FACTORIES, "flatten", "mm", "bmm", "dot"}
_READING = {*OPERATIONS, *words("format join info debug warning")}
_REORDERING, _FILLING = words("pop sort reverse remove clear"), words("append extend insert update setdefault")


def elements_are_proved(module: Module, node: ast.AST) -> bool:
    return not any(_is_doubtful(*ground) for ground in _grounds(Site(module, node), _sets_elements).items())


def rank_is_proved(module: Module, node: ast.AST) -> bool:
    grounds = _grounds(Site(module, node), _sets_rank)
    return not any(_is_doubtful(*ground) for ground in grounds.items()) and not any(map(_is_reshaped, grounds))


def rank_rests_on_unseen_callers(tensor: Site) -> bool:
    return any(map(_is_open, _grounds(tensor, _sets_rank)))


def element_makers(tensor: Site) -> list[tuple[Module, ast.Call]]:
    """The calls that may have chosen the element type by themselves, or passed it on."""
    return [(module, node) for module, node in _grounds(tensor, _sets_elements) if isinstance(node, ast.Call)]


def _grounds(start: Site, settles: Callable[[ast.AST], bool]) -> dict[Site, bool]:
    """The nodes that an answer was made from, each with whether it was guessed, back to those that settle it alone."""
    found = {}

    def step(site: Site) -> list[Site]:
        if settles(site.node):
            return []
        witness = witness_of(site)
        found[site] = witness.has_guessed
        return witness.inputs

    follow([start], step)
    return found


def _sets_elements(node: ast.AST) -> bool:
    if isinstance(node, ast.Call) and not keyword(node, "out"):
        return last_name(node.func) in _SETS_ELEMENTS or isinstance(argument(node, None, "dtype"), ast.Attribute)
    return isinstance(node, ast.Compare)


def _sets_rank(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    name, is_method = last_name(node.func), last_name(getattr(node.func, "value", node)) != "torch"
    is_total = name in tables.REDUCTIONS and len(node.args) + is_method == 1 and not node.keywords
    return is_total or name in _SETS_RANK or name in tables.LOSS_FUNCTIONS


def _is_doubtful(site: Site, is_guessed: bool) -> bool:
    module, node = site
    if isinstance(node, ast.List | ast.ListComp | ast.Dict | ast.DictComp):
        return _may_change_container(site)
    if isinstance(node, ast.arg) and isinstance(function := body_of(module, node), FunctionNode):
        is_hooked = function.name == "forward" and module.project.has_name("register_forward_pre_hook")
        is_handed_on = not class_of_method(module, function) and has_unseen_callers(Site(module, function))
        is_called_too = is_handed_on and bool(calls_of(Site(module, function)))
        return is_guessed or is_hooked or is_wrapped(module, function) or is_called_too
    if isinstance(node, ast.Call) and module.project.has_name("register_forward_hook"):
        return is_guessed or values_of(module, node.func).seen_as(Kind.MODULE)
    # The field of a data class only has a default there.
    if isinstance(field := module.parent(node), ast.AnnAssign) and isinstance(module.parent(field), ast.ClassDef):
        return True
    # The statement stands for what its target holds before it runs.
    node = node.target if isinstance(node, ast.AugAssign) else node
    if not isinstance(node, ast.Name | ast.Attribute) or is_guessed or qualified_name(module, node):
        return is_guessed
    # `x.data = ...` may bring another element type and rank.
    if any(last_name(store.value) == last_name(node) for store in module.stores("data")):
        return True
    if isinstance(node, ast.Name) or is_store(site):
        return body_of(module, node) is module.tree and bool(module.calls("exec", "globals"))
    owner = values_of(module, node.value)
    is_of_library = node.attr in ("data", "shape") or owner.certainly(Kind.TENSOR, Kind.ARRAY, Kind.SEQUENCE)
    if is_of_library or module.call_of(node):
        return False
    is_buffer = owner.seen_as(Kind.MODULE) and values_of(*site).seen_as(Kind.TENSOR)
    return is_set_from_outside(module.project, node.attr) or (is_buffer and _retypes_modules(module.project))


def _is_reshaped(variable: Site) -> bool:
    """Whether a helper, or another name, changes the tensor's shape in place."""
    if not isinstance(variable.node, ast.Name) or not any(map(variable.project.ever_mentions, RESHAPERS)):
        return False
    reads = (reads_of(variable) or ()) if is_target(variable.node) else ()
    return any(home.attribute_of(use) in RESHAPERS for read in reads for home, use, _ in goes_to(read).ends)


def _may_change_container(container: Site) -> bool:
    """Whether it is reordered, or filled where `values_of` does not look: in a callee, in a caller, or as an item."""
    followed = destinations(container)
    for module, use in (end.site for end in goes_to(container).ends if not end.slots):
        is_filled = module.attribute_of(use) in _FILLING or is_target(module.parent(use))
        if module.attribute_of(use) in _REORDERING or (is_filled and (module, use) not in followed):
            return True
    return any(_may_fill(module, call) for module, use in followed if (call := module.call_taking(use)))


def _may_fill(module: Module, call: ast.Call) -> bool:
    name, is_external = last_name(call.func), qualified_name(module, call.func)
    return bool(callees(module, call)) or name == "partial" or not (is_external or name in _READING)


@per_round()
def _retypes_modules(project: Project) -> bool:
    """`Module.type` converts integer buffers too, unlike `to` and `float`."""
    modules = project.modules_mentioning("type", lambda text: ".type(" in text)
    calls = [(module, node) for module in modules for node in module.attributes("type") if module.call_of(node)]
    return any(values_of(module, node.value).seen_as(Kind.MODULE, Kind.UNKNOWN) for module, node in calls)


def _is_open(site: Site) -> bool:
    """Whether it is a parameter that the calls in sight give a rank, though there may be other calls."""
    module, node = site
    if not isinstance(node, ast.arg) or all(value.rank is None for value in values_of(module, node).each):
        return False
    return has_unseen_callers(Site(module, body_of(module, node)))
