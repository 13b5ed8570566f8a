"""GF263 and GF264. Files that hold pickled objects, which `torch.load` and `np.load` now refuse."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gradfix.analysis.age import is_old, library_calls, library_classes, requires_at_least, supports_older_than
from gradfix.analysis.graph import (
    Key,
    Mark,
    Place,
    added_to,
    appended_inside,
    calls_of,
    earlier_places,
    follow,
    goes_to,
    key_of,
    origins,
)
from gradfix.analysis.limits import DEEPEST_NESTING
from gradfix.analysis.names import External, is_class, qualified_name
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Project,
    Site,
    all_parameters,
    argument,
    body_of,
    has_unpacking,
    is_none,
    is_target,
    keyword,
    last_name,
    per_round,
    reaching,
)
from gradfix.analysis.torch_ops import in_arithmetic, words
from gradfix.analysis.values import Kind, Values, operand_values
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.lists import add_arguments, named

_HAS_WEIGHTS_ONLY, _REFUSES_OBJECTS = (1, 13), (2, 6)
_OF_MODULES = words("eval train state_dict parameters named_parameters modules children forward zero_grad module")
_GIVE_NUMPY = ("numpy.", "sklearn.metrics.", "scipy.")
_OTHER_CLASSES = words("""
    builtins.range collections.defaultdict collections.deque datetime.datetime.now pathlib.Path easydict.EasyDict
""")
_ARRAY_SAVERS = ("numpy.save", "numpy.savez", "numpy.savez_compressed")
_RISK = "which lets the file run any code"
_SAVE = re.compile(r"save(?:\s*\(| as )")


class _Save(NamedTuple):
    """A call that saves `what`, in a dictionary with these `keys` if there are any."""

    call: Site
    what: str
    keys: frozenset[str] = frozenset()


@rule("GF263", "checkpoint-of-objects", triggers=("load",), turn=Turn.LATE)
def checkpoint_of_objects(module: Module) -> Iterator[Diagnostic]:
    """`torch.load` reads a file that holds more than tensors, which it refuses since PyTorch 2.6.

    The call is reported if the project saves a whole model, an optimizer, an `argparse.Namespace`, a NumPy value or
    an instance of one of its classes, or if the result is used as a model.

    Unpickling an object can run any code that the file holds. So `weights_only=False` is added only with
    `--trust-checkpoints`, and then to every call whose result is more than the argument of `load_state_dict`. For
    files from elsewhere, save a `state_dict`, or allow the classes with `torch.serialization.add_safe_globals`.

    Before, with `--trust-checkpoints`:

    ```python
    import torch

    torch.save(torch.nn.Linear(2, 1), "model.pt")
    model = torch.load("model.pt")
    ```

    After:

    ```python
    import torch

    torch.save(torch.nn.Linear(2, 1), "model.pt")
    model = torch.load("model.pt", weights_only=False)
    ```
    """
    is_trusted = module.project.settings.trust_checkpoints
    for call, _ in library_calls(module, ["torch.load"]):
        if keyword(call, "weights_only") or any(not given.arg for given in call.keywords):
            continue
        if not is_trusted and (requires_at_least(module, "torch", _REFUSES_OBJECTS) or _allows_classes(module.project)):
            continue
        uses = goes_to(Site(module, call), _same_object).ends
        if uses and all(_is_state_dict(use) for use in uses):
            continue
        reason = _why_refused(module, call, uses)
        if reason or is_trusted:
            message = f"`torch.load` refuses files that hold more than tensors{f', and {reason}' if reason else ''}."
            is_known = is_old(module) or not supports_older_than(module, "torch", _HAS_WEIGHTS_ONLY)
            yield _allowing(module, call, message, "weights_only", "False", is_known)


def _allowing(module: Module, call: ast.Call, message: str, name: str, value: str, is_known: bool = True) -> Diagnostic:
    if not is_known:
        return Diagnostic(call, f"{message} The project's oldest PyTorch lacks `{name}={value}`, {_RISK}.")
    if not module.project.settings.trust_checkpoints:
        return Diagnostic(call, f"{message} `--trust-checkpoints` adds `{name}={value}`, {_RISK}.", MANUAL)
    edits = add_arguments(module, call, named(module, name, value))
    return Diagnostic(call, f"{message} It gets `{name}={value}`, {_RISK}.", Fix.safe(edits))


def _allows_classes(project: Project) -> bool:
    names = ("add_safe_globals", "safe_globals")
    return any(module.calls(name) for name in names for module in project.modules_mentioning(name))


def _same_object(module: Module, node: ast.AST) -> ast.AST | None:
    return module.call_of(module.parent(node)) if module.attribute_of(node) in ("cuda", "cpu", "to") else None


def _is_state_dict(use: Place) -> bool:
    call = use.module.call_taking(use.node)
    return not use.slots and call is not None and last_name(call.func) == "load_state_dict"


def _why_refused(module: Module, load: ast.Call, uses: list[Place]) -> str | None:
    direct = [use.site for use in uses if not use.slots]
    if any(where.attribute_of(node) in _OF_MODULES or where.call_of(node) for where, node in direct):
        return "this one is used as a model"
    indices = [getattr(where.parent(node), "slice", None) for where, node in direct]
    keys = {key for index in indices if isinstance(key := key_of(index), str)}
    may_be_elsewhere = is_old(module) or (keys and not any(library_calls(module, ["torch.save"])))
    homes = module.project.modules_mentioning("save", _SAVE.search) if may_be_elsewhere else [module]
    for save in (save for home in homes for save in _saved_objects(home)):
        if (not keys or keys & save.keys) and not _is_other_file(module, load, save):
            return f"{save.call.where} saves {save.what}"
    return None


def _is_other_file(module: Module, load: ast.Call, save: _Save) -> bool:
    """Whether both names are written out, and differ."""
    home, call = save.call
    assert isinstance(call, ast.Call)
    is_second = qualified_name(home, call.func) == "torch.save"
    loaded, saved = _stems(module, argument(load, 0)), _stems(home, argument(call, int(is_second)))
    return bool(loaded and saved) and not loaded & saved


def _stems(module: Module, path: ast.expr | None) -> set[str]:
    written = [getattr(source.node, "value", None) for source in origins(Site(module, path))] if path else []
    texts = [text for text in written if isinstance(text, str)]
    return {text.rpartition("/")[2].partition(".")[0] for text in texts} if texts == written else set()


@per_round()
def _saved_objects(module: Module) -> list[_Save]:
    found = []
    for call, _ in library_calls(module, ["torch.save"]):
        content = argument(call, 0, "obj")
        trail = follow([Place(module, content)] if content else [], _contents)
        if trail.ends:
            keys = {key for place in trail.steps for key in _keys_at(*place.site) if isinstance(key, str)}
            what = _object_in(trail.ends[0]) or "an object"
            found.append(_Save(Site(module, call), what, frozenset(keys)))
    return found


def _keys_at(module: Module, node: ast.AST) -> list[Key]:
    """The keys of a dictionary, or the one under which a value is put into one."""
    if isinstance(node, ast.Dict):
        return list(map(key_of, node.keys))
    parent = module.parent(node)
    if isinstance(parent, ast.Assign):
        return [key_of(target.slice) for target in parent.targets if isinstance(target, ast.Subscript)]
    return [parent.arg] if isinstance(parent, ast.keyword) else []


def _contents(place: Place) -> Sequence[Place | Mark]:
    """The ends are the objects that are pickled along with the value."""
    module, node, slots = place
    if isinstance(update := module.parent(node), ast.AugAssign) and update.target is node:
        before = [binding.node for binding in reaching(module, node)] if isinstance(node, ast.Name) else []
        return [place._replace(node=part) for part in (update.value, *before)]
    if not slots and not is_target(node) and _object_in(place):
        return [Mark.END]
    match node:
        case ast.Call(ast.Attribute(_, "parse_known_args")) if slots == (0,):
            return [Mark.END]
        case ast.Call(func, _, keywords) if last_name(func) in ("dict", "OrderedDict"):
            added = [item for item in added_to(Place(module, node, (None,))) if isinstance(item, Place)]
            return [*(Place(module, given.value) for given in keywords), *added]
        case ast.arg() if isinstance(function := body_of(module, node), FunctionNode) and function.args.kwarg is node:
            named = {parameter.arg for parameter in all_parameters(function) if parameter is not node}
            calls = [(caller.module, caller.call.keywords) for caller in calls_of(Site(module, function))]
            return [Place(home, item.value) for home, items in calls for item in items if item.arg not in named]
        case ast.Call(ast.Name("max" | "min"), parts):
            return [Place(module, part) for part in parts]
        case ast.BinOp(left, _, right) if not operand_values(module, node).seen_as(Kind.TENSOR):
            return [place._replace(node=left), place._replace(node=right)]
        case ast.Dict() | ast.List() | ast.Tuple() | ast.ListComp() | ast.DictComp() if not slots:
            return [Place(module, node, (None,))]
    earlier = earlier_places(place) if len(slots) <= DEEPEST_NESTING else []
    return [source for source in earlier if isinstance(source, Place)] + (appended_inside(place) if slots else [])


def _object_in(place: Place) -> str | None:
    module, node, _ = place
    match node:
        case ast.Call(func) if (name := qualified_name(module, func)) and name.startswith(_GIVE_NUMPY):
            return "a NumPy value"
        case ast.Call(func) if qualified_name(module, func) in _OTHER_CLASSES:
            return f"a `{last_name(func)}`"
        case ast.Call() if any(cls.startswith("sklearn.") for cls in library_classes(place.site)):
            return "an estimator of scikit-learn"
        case ast.Call(func) if any(_is_named_tuple(*cls) for cls in origins(Site(module, func))):
            return f"a `{last_name(func)}`"
        case ast.Call(ast.Attribute(owner, method)) if method not in ("item", "tolist"):
            if operand_values(module, owner).certainly(Kind.ARRAY):
                return "a NumPy value"
    return _described(operand_values(module, node))


def _is_named_tuple(module: Module, cls: ast.AST) -> bool:
    return isinstance(cls, ast.Call) and qualified_name(module, cls.func) == "collections.namedtuple"


def _described(values: Values) -> str | None:
    if values.seen_as(Kind.MODULE):
        return "a whole model"
    if values.seen_as(Kind.ARRAY):
        return "a NumPy value"
    for value in values.only(Kind.OTHER).each:
        if value.origin == External("argparse.Namespace"):
            return "its parsed arguments"
        if isinstance(value.origin, Site):
            is_made = isinstance(value.origin.node, ast.Call)
            name = getattr(value.origin.node, "name", "") if is_class(value.origin) else ""
            return "an optimizer or a scheduler" if is_made else f"an instance of `{name}`" if name else "a function"
    return None


@rule("GF264", "array-of-objects", triggers=("load",), turn=Turn.LATE)
def array_of_objects(module: Module) -> Iterator[Diagnostic]:
    """`np.load` reads pickled objects, which it refuses since NumPy 1.16.3.

    The call is reported if its result is unwrapped with `item()` or `[()]`, as a saved dictionary is, if it names an
    `encoding`, or if the project saves objects under a name that may be the same. Unpickling can run any code that the
    file holds, so `allow_pickle=True` is added only with `--trust-checkpoints`.

    Before, with `--trust-checkpoints`:

    ```python
    import numpy as np

    vocabulary = np.load("vocabulary.npy").item()
    ```

    After:

    ```python
    import numpy as np

    vocabulary = np.load("vocabulary.npy", allow_pickle=True).item()
    ```
    """
    for call, _ in library_calls(module, ["numpy.load"]):
        if not argument(call, 2, "allow_pickle") and not has_unpacking(call) and (reason := _why_pickled(module, call)):
            yield _allowing(module, call, f"`np.load` refuses pickled objects, and {reason}.", "allow_pickle", "True")


def _why_pickled(module: Module, load: ast.Call) -> str | None:
    if keyword(load, "encoding"):
        return "only those have an `encoding`"
    if any(_unwraps_object(use.module, use.node) for use in goes_to(Site(module, load)).ends if not use.slots):
        return "this one is unwrapped like a saved dictionary"
    words = [name.partition(".")[2] for name in _ARRAY_SAVERS] if is_old(module) else []
    homes = [home for word in words for home in module.project.modules_mentioning(word)] or [module]
    saves = (save for home in homes for save in _saved_in_arrays(home))
    save = next((save for save in saves if not _is_other_file(module, load, save)), None)
    return save and f"{save.call.where} saves {save.what}"


def _unwraps_object(module: Module, use: ast.AST) -> bool:
    """`item()` on an array of one number gives that number, which is then computed with."""
    parent = module.parent(use)
    if isinstance(parent, ast.Subscript) and isinstance(key_of(parent.slice), str):
        return _unwraps_object(module, parent) and _is_used_as_table(module, module.parent(parent))
    is_empty_index = isinstance(parent, ast.Subscript) and ast.unparse(parent.slice) == "()"
    unwrapped = parent if is_empty_index else module.call_of(parent) if module.attribute_of(use) == "item" else None
    if unwrapped is None or getattr(unwrapped, "args", None):
        return False
    uses = goes_to(Site(module, unwrapped)).ends
    return not any(in_arithmetic(end.module, end.node, ast.Add, ast.Sub, ast.Mult, ast.Div) for end in uses)


def _is_used_as_table(module: Module, unwrapping: ast.AST) -> bool:
    """An archive's field is often one number, so more than `item()` has to speak for an object."""
    uses = goes_to(Site(module, module.call_of(unwrapping) or unwrapping)).ends
    return any(isinstance(use.module.parent(use.node), ast.Subscript | ast.Attribute) for use in uses if not use.slots)


@per_round()
def _saved_in_arrays(module: Module) -> list[_Save]:
    found = []
    for call, _ in library_calls(module, _ARRAY_SAVERS):
        contents = [*call.args[1:2], *(given.value for given in call.keywords if given.arg not in ("file", None))]
        if any(_holds_objects(module, content) for content in contents if not is_none(content)):
            found.append(_Save(Site(module, call), "objects"))
    return found


def _holds_objects(module: Module, content: ast.expr) -> bool:
    values = operand_values(module, content)
    if values.seen_as(Kind.MAPPING) or _described(values.without(Kind.ARRAY)):
        return True
    calls = [source.node for source in origins(Site(module, content), True) if isinstance(source.node, ast.Call)]
    return any(ast.unparse(given.value).endswith("object") for call in calls for given in call.keywords)
