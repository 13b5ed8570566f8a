"""Whether cutting the graph at an argument loses a gradient, and whether that may be on purpose."""

import ast
import re

from gradfix.analysis.gradients import Paths, Sources, paths_from, sources_of
from gradfix.analysis.graph import Invocation, destinations, origins
from gradfix.analysis.names import class_of_method, is_nn_module, is_store, self_attributes
from gradfix.analysis.syntax import (
    Module,
    Site,
    assigned_value,
    body_of,
    is_none,
    keyword,
    last_name,
    returns_of,
    same_code,
    uses_after,
    walk,
)
from gradfix.analysis.torch_ops import PARAMETER_LISTINGS, has_inplace_name
from gradfix.codemods.functions.data_arguments.selections import optimizers_get_a_selection
from gradfix.codemods.functions.data_arguments.sharing import is_trained_from_outside

# Names are never a reason to change code, only to leave it.
_HELD_FIXED = re.compile(
    r"(?<![a-z])(targets?|tgt|labels?|teacher|ema|frozen|freeze|fixed|pretrained|ref|reference|momentum|baseline"
    r"|truth|gt|old|prev|previous|running|stop|sg|detach(ed)?|no.?grad)(?![a-z])"
)
_BULK_UPDATES = ("step", "no_grad", *PARAMETER_LISTINGS, "load_state_dict")


def doubt(tensor: Site, application: Invocation, parameter: ast.arg | None, sources: Sources) -> str | None:
    """Why the cut may be deliberate or needed, if it may."""
    call = Site(application.module, application.call)
    results = paths_from(call)
    paths = [paths_from(source, _sibling(tensor)) for source in (*sources.trainable, *sources.unknown)]
    if call in sources.trail:
        return "it comes from an earlier result of this call"
    if any(path.may_be_differentiated for path in paths) or _has_penalty_on_all_parameters(tensor, results):
        return "what it is computed from may get a gradient by another path"
    if is_trained_from_outside(tensor):
        return "code outside its class may give it a gradient by another path"
    if _is_named_as_fixed(parameter, sources):
        return "a name suggests that it is held fixed"
    if _is_left_out_of_the_optimizer(sources):
        return "no optimizer is given what it is computed from"
    if _is_maintained_by_hand(tensor):
        return "its class updates it by hand"
    if _is_activation(tensor) and any(_is_activation(Site(call.module, given)) for given in application.call.args):
        return "it is passed beside a computed tensor that keeps its gradient"
    if results.reaches_numpy:
        return "the result also goes to NumPy"
    if _needs_an_untracked_result(results):
        return "the result is also used as a tensor outside the graph"
    if _has_gradient_set_by_hand(tensor):
        return "its `.grad` is set by hand"
    if _serves_several_passes(call, results):
        return "the result serves more than one backward pass"
    if _is_saved(application, parameter) and _is_updated_before_backward(tensor, results, paths):
        return "the Function saves it, and it may be updated before `backward`"
    if optimizers_get_a_selection(sources):
        return "the optimizers are given only some parameters"
    return None


def is_read_out(tensor: Site) -> bool:
    """Whether a Module trains the parameter elsewhere, and this is a method that only hands out its value."""
    module, node = tensor
    method = module.function_of(node)
    cls = class_of_method(module, method) if method and method.name not in ("forward", "__call__") else None
    if not method or not cls or not is_nn_module(cls) or self_attributes(cls, method.name):
        return False
    is_trained = any(paths_from(source).may_be_differentiated for source in sources_of(tensor).trainable)
    inner = [paths_from(Site(module, statement.value)) for statement in returns_of(module, method) if statement.value]
    return is_trained and bool(inner) and not any(path.backward_calls for path in inner)


def _modules(tensor: Site, results: Paths) -> list[Module]:
    return list(dict.fromkeys(site.module for site in (tensor, *results.trail)))


def _has_penalty_on_all_parameters(tensor: Site, results: Paths) -> bool:
    """Whether a loss is computed from `model.parameters()`, which gives them a gradient without naming them."""
    calls = [Site(module, call) for module in _modules(tensor, results) for call in module.calls(*PARAMETER_LISTINGS)]
    return any(paths_from(call).backward_calls for call in calls)


def _sibling(tensor: Site) -> frozenset[str]:
    """A use of `layer.bias` gives `layer.weight` no gradient."""
    names = frozenset({"weight", "bias"})
    is_parameter = isinstance(tensor.node, ast.Attribute) and tensor.node.attr in names
    return names - {last_name(tensor.node)} if is_parameter else frozenset()


def _is_named_as_fixed(parameter: ast.arg | None, sources: Sources) -> bool:
    names = [last_name(step.node) or "" for step in sources.trail] + [parameter.arg if parameter else ""]
    return any(_HELD_FIXED.search(name.lower()) for name in names)


def _is_left_out_of_the_optimizer(sources: Sources) -> bool:
    """Whether a script makes an optimizer beside the Module or parameter, and only for others."""
    for module, node in sources.trainable:
        scripts = {body_of(module, mention) for mention in module.mentions("optim")}
        if body_of(module, node) in scripts and not paths_from(Site(module, node)).reaches_optimizer:
            return True
    return False


def _is_maintained_by_hand(tensor: Site) -> bool:
    """As a codebook is by a moving average. Initialising, clipping and gradient descent do not count."""
    for module, node in _same_code(tensor):
        method, statement = module.function_of(node), module.statement_of(node)
        if not method or not class_of_method(module, method) or any(word in method.name for word in ("init", "reset")):
            continue
        is_replaced = module.attribute_of(node) == "data" and is_store(Site(module, module.parent(node)))
        is_training = {"grad", "clamp_", "clamp"}.intersection(map(last_name, walk(statement)))
        if isinstance(node, ast.Attribute) and (is_replaced or _is_updated(Site(module, node))) and not is_training:
            return True
    return False


def _same_code(tensor: Site) -> list[Site]:
    module, node = tensor
    assert isinstance(node, ast.expr)
    return [Site(module, mention) for mention in module.mentions(last_name(node) or "") if same_code(mention, node)]


def _is_activation(site: Site) -> bool:
    """Whether the tensor is computed from something trainable, like the prediction and the target of a loss."""
    trainable = sources_of(site).trainable
    computed = [origin for origin in origins(site, True) if isinstance(origin.node, ast.Call | ast.BinOp)]
    return bool(trainable) and any(place not in trainable for place in computed)


def _needs_an_untracked_result(results: Paths) -> bool:
    """Whether something computed from the result is made a leaf, deep-copied, or written through `out=`."""
    for module, node in results.trail:
        parent = module.parent(node)
        is_set = module.attribute_of(node) == "requires_grad" and is_store(Site(module, parent))
        if is_set or module.attribute_of(node) == "requires_grad_":
            return True
        if isinstance(parent, ast.Call) and (last_name(parent.func) == "deepcopy" or keyword(parent, "out")):
            return True
    return False


def _has_gradient_set_by_hand(tensor: Site) -> bool:
    """Clearing or clipping a gradient does not count."""
    for module, node in _same_code(tensor):
        if module.attribute_of(node) == "grad":
            gradient = Site(module, module.parent(node))
            is_assigned = is_store(gradient) and not is_none(assigned_value(*gradient))
            words = set(map(last_name, walk(module.statement_of(node))))
            if is_assigned or (_is_updated(gradient) and words & {"add_", "copy_"}):
                return True
    return False


def _serves_several_passes(call: Site, results: Paths) -> bool:
    """The graph behind the result would be freed by the first pass."""
    module, node = call
    body = body_of(module, node)
    passes = [backward.node for backward in results.backward_calls if body_of(*backward) is body]
    loops = [
        above for backward in passes for above in module.ancestors(backward) if isinstance(above, ast.For | ast.While)
    ]
    is_made_once = getattr(body, "name", None) == "__init__" or _is_cached(call)
    return is_made_once or len(passes) > 1 or not all(module.contains(loop, node) for loop in loops)


def _is_cached(call: Site) -> bool:
    """`if self.q is None: self.q = F.apply(...)`."""
    module, statement = call.module, call.module.statement_of(call.node)
    stored = {target.attr for target in getattr(statement, "targets", ()) if isinstance(target, ast.Attribute)}
    tests = [above.test for above in module.ancestors(statement) if isinstance(above, ast.If)]
    return any(
        last_name(part) in stored or getattr(part, "value", None) in stored for test in tests for part in walk(test)
    )


def _is_saved(application: Invocation, parameter: ast.arg | None) -> bool:
    assert application.applies
    module = application.function.module
    if parameter is None or application.applies.setup_context:
        return True
    places = [place.node for use in uses_after(module, parameter) for place in destinations(Site(module, use))]
    return any(_is_kept(module, module.statement_of(place)) for place in places if place in module.parents)


def _is_kept(module: Module, statement: ast.stmt) -> bool:
    stores = [target for target in getattr(statement, "targets", ()) if isinstance(target, ast.Attribute)]
    return bool(stores) or any(last_name(part) == "save_for_backward" for part in walk(statement))


def _is_updated_before_backward(tensor: Site, results: Paths, paths: list[Paths]) -> bool:
    windows = _windows(results)
    updates = [step for path in paths for step in path.trail if _is_updated(step)]
    updates += [
        Site(module, mention) for module in _modules(tensor, results) for mention in module.mentions(*_BULK_UPDATES)
    ]
    updates += filter(_is_updated, _same_code(tensor))
    return any(_may_run_in(windows, update) for update in updates)


def _windows(results: Paths) -> dict[Site, range]:
    """For each function that holds the result, the lines from where it gets it to its last backward pass."""
    windows: dict[Site, range] = {}
    for module, node in results.trail:
        body = Site(module, body_of(module, node))
        passes = [_line(backward) for backward in results.backward_calls if body_of(*backward) is body.node]
        first = min(_line(Site(module, node)), windows[body].start if body in windows else len(module.text))
        windows[body] = range(first, max(passes, default=len(module.text)) + 1)
    return windows


def _line(site: Site) -> int:
    return getattr(site.node, "lineno", 0)


def _may_run_in(windows: dict[Site, range], update: Site) -> bool:
    body = Site(update.module, body_of(*update))
    if body in windows:
        return _line(update) in windows[body]
    name = getattr(body.node, "name", None)
    if name is None:
        return False
    return any(
        _line(Site(module, call)) in lines and body_of(module, call) is holder
        for (module, holder), lines in windows.items()
        for call in module.calls(name)
    )


def _is_updated(site: Site) -> bool:
    module, node = site
    while module.attribute_of(node) in ("data", "detach") or module.call_of(node):
        node = module.parent(node)
    parent = module.parent(node)
    is_stored_into = isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Store)
    is_augmented = isinstance(parent, ast.AugAssign) and parent.target is node
    return is_stored_into or is_augmented or has_inplace_name(module.attribute_of(node) or "")
