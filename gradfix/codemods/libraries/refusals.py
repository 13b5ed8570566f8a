"""For GF282: each function gives the fix for an argument that is refused today, and None for any other."""

import ast
import re
from collections.abc import Callable

from gradfix.analysis.age import (
    is_defined_in_project,
    is_old,
    library_classes,
)
from gradfix.analysis.graph import Mark, destinations, follow, goes_to, origins
from gradfix.analysis.names import find_member, is_class, qualified_name
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Site,
    argument,
    has_unpacking,
    integer,
    keyword,
    last_name,
    walk,
)
from gradfix.analysis.torch_ops import words
from gradfix.analysis.values import Dtype, Kind, values_of
from gradfix.codemods.libraries.forms import around, rewritten
from gradfix.model import MANUAL, Edit, Fix, Span
from gradfix.rewrite.code import replace, string
from gradfix.rewrite.lists import add_arguments, named, remove_arguments
from gradfix.rewrite.renames import rename_use, spelled

_ROUNDING = {f"numpy.{name}" for name in words("round around rint ceil floor")}
_ON_HOST = words("cpu tolist numpy")
_MOMENTS = words("datetime.datetime datetime.datetime.now datetime.datetime.utcnow datetime.datetime.today")
_TAKE_NO_TENSOR = words("json.dump json.dumps builtins.round")
_BLOCK_PARAMETERS = 9


def whole_number(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
    values = values_of(module, given)
    is_float = values.certainly(Kind.NUMBER) and values.dtype is not None and values.dtype.is_floating
    terms = [given.left, given.right] if isinstance(given, ast.BinOp) else [given]
    is_rounded = any(isinstance(term, ast.Call) and qualified_name(module, term.func) in _ROUNDING for term in terms)
    # NumPy rounds an integer to an integer, so only a division shows that there is a float.
    is_rounded = is_rounded and any(isinstance(getattr(node, "op", None), ast.Div) for node in walk(given))
    return Fix.safe(around(module, "lambda x: int(x)", given)) if is_float or is_rounded else None


def sequence(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
    def is_lazy(source: Site) -> bool:
        if not isinstance(source.node, ast.Call):
            return isinstance(source.node, ast.GeneratorExp)
        is_view = isinstance(source.node.func, ast.Attribute) and source.node.func.attr == "values"
        if is_view and not source.node.args:
            return values_of(source.module, getattr(source.node.func, "value", given)).certainly(Kind.MAPPING)
        return qualified_name(source.module, source.node.func) in ("builtins.map", "builtins.zip", "builtins.filter")

    if not any(map(is_lazy, origins(Site(module, given)))):
        return None
    if not isinstance(given, ast.GeneratorExp):
        return Fix.safe(around(module, "lambda x: list(x)", given))
    start, end = module.span(given)
    opening, closing = ("([", "])") if end == module.span(call).end else ("[", "]")
    return Fix.safe([Edit(module.path, start, end, (opening, Span(start + 1, end - 1), closing))])


def float_pair(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
    pairs = [
        (where, node) for where, node in origins(Site(module, given), True) if isinstance(node, ast.Tuple | ast.List)
    ]
    whole = [(where, item) for where, pair in pairs for item in pair.elts if _may_be_integer(where, item)]
    edits = [
        replace(where, item, f"{value}.0")
        if (value := integer(item)) is not None
        else around(where, "lambda x: float(x)", item)
        for where, item in whole
    ]
    return Fix.safe(*edits) if edits else None


def _may_be_integer(module: Module, node: ast.expr) -> bool:
    return any(value.dtype is Dtype.INTEGER for value in values_of(module, node).only(Kind.NUMBER).each)


def on_host(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
    def step(site: Site) -> list[Site | Mark]:
        node = site.node
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            target = argument(node, 0, "device")
            is_move = node.func.attr == "to" and target and not qualified_name(site.module, target)
            if node.func.attr == "cuda" or is_move:
                return [] if getattr(target, "value", None) == "cpu" else [Mark.END]
            is_wrapper = node.func.attr == "Variable" and node.args
            return (
                []
                if node.func.attr in _ON_HOST
                else [Site(site.module, node.args[0] if is_wrapper else node.func.value)]
            )
        if isinstance(node, ast.Subscript) or (isinstance(node, ast.Attribute) and node.attr == "data"):
            return [Site(site.module, node.value)]
        if isinstance(node, ast.Call) and last_name(node.func) == "Variable":
            return [Site(site.module, item) for item in node.args[:1]]
        if isinstance(node, ast.Name) and isinstance(site.module.parent(node), ast.Tuple):
            value = getattr(site.module.statement_of(node), "value", None)
            if isinstance(value, ast.Call) and last_name(value.func) == "sort":
                is_function = qualified_name(site.module, value.func) and value.args
                return [Site(site.module, value.args[0] if is_function else value)]
        return [*origins(site, True)]

    moves = follow([Site(module, given)], step).ends
    if not moves:
        return None
    devices = [Site(where, item) for where, move in moves for item in getattr(move, "args", ())]
    if any(getattr(node, "value", None) == "meta" for device in devices for _, node in origins(device)):
        return MANUAL  # there is no data to copy
    is_tensor = values_of(module, given).certainly(Kind.TENSOR)
    form = "lambda x: x.cpu()" if is_tensor else "lambda x: torch.as_tensor(x).cpu()"
    return Fix.safe(around(module, form, given))


def flat_kernel(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
    if not isinstance(given, ast.Tuple | ast.List) or len(given.elts) != 2 or not qualified_name(module, call.func):
        return None
    return Fix.safe(rename_use(module, call.func, "torch.nn.Conv2d"))


def ragged(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
    if not isinstance(given, ast.List | ast.Tuple) or any(isinstance(node, ast.Starred) for node in walk(given)):
        return None
    if len({len(row.elts) for row in given.elts if isinstance(row, ast.List | ast.Tuple)}) < 2:
        return None
    if last_name(call.func) not in ("array", "asarray"):
        return Fix.safe(around(module, "lambda x: numpy.array(x, dtype=object)", given))
    is_typed = argument(call, 1, "dtype") or has_unpacking(call)
    return None if is_typed else Fix.safe(add_arguments(module, call, named(module, "dtype", "object")))


def wrapping(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
    data = argument(call, 0)
    numbers = [integer(item) for item in getattr(data, "elts", ())]
    if qualified_name(module, given) != "numpy.uint8" or all(number in (None, *range(256)) for number in numbers):
        return None
    edits = rewritten(module, "lambda data, dtype: numpy.array(data).astype(dtype)", call)
    return Fix.safe(edits) if edits else MANUAL


def no_copy(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
    data = argument(call, 0)
    must_copy = data and values_of(module, data).certainly(Kind.SEQUENCE, Kind.NUMBER)
    if getattr(given, "value", None) is not False or not (must_copy or is_old(module)):
        return None
    if any(other.arg not in ("copy", "dtype", "order") for other in call.keywords):
        return Fix.unsafe(replace(module, given, "None"))
    others = [other for other in call.keywords if other.arg != "copy"]
    template = "{}(" + ", ".join(["{}"] * (len(call.args) + len(others))) + ")"
    return Fix.safe(replace(module, call, template, spelled(module, "numpy.asarray", call), *call.args, *others))


def unused_seed(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
    shuffle, seed = argument(call, 1, "shuffle"), keyword(call, "random_state")
    is_off = not has_unpacking(call) and (not shuffle or getattr(shuffle, "value", None) is False)
    is_set = getattr(given, "value", given) is not None
    return Fix.safe(remove_arguments(module, call, seed)) if seed and is_off and is_set else None


def short_block(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
    found = [find_member(cls, "__init__") for cls in origins(Site(module, given), True) if is_class(cls)]
    lists = [member.node.args for member in found if member and isinstance(member.node, FunctionNode)]
    return MANUAL if any(len(item.args) < _BLOCK_PARAMETERS and not item.vararg for item in lists) else None


def called_result(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
    return MANUAL if any(where.call_of(use) for where, use in destinations(Site(module, call))) else None


def pillow_filter(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
    if not isinstance(given, ast.Attribute) or given.attr != "interpolation":
        return None
    owners = library_classes(Site(module, given.value))
    if not any(cls.startswith("torchvision.transforms.") for cls in owners) or is_defined_in_project(
        module, given.attr
    ):
        return None
    return Fix.safe(around(module, "lambda x: torchvision.transforms.functional.pil_modes_mapping[x]", given))


def text(rewrite: Callable[[str], str]) -> Callable[[Module, ast.Call, ast.expr], Fix | None]:
    """A check of a string literal, which is refused if `rewrite` changes it."""

    def check(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
        old = given.value if isinstance(given, ast.Constant) else None
        if not isinstance(old, str) or rewrite(old) == old:
            return None
        return Fix.safe(replace(module, given, "{}", string(module, rewrite(old), given)))

    return check


def renamed(names: dict[object, object]) -> Callable[[Module, ast.Call, ast.expr], Fix | None]:
    """A check of a literal that has another spelling today."""

    def check(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
        old = given.value if isinstance(given, ast.Constant) else integer(given)
        if old not in names:
            return None
        new = names[old]
        return Fix.safe(replace(module, given, "{}", string(module, new, given) if isinstance(new, str) else str(new)))

    return check


def old_solver(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
    if getattr(given, "value", None) != "l1" or keyword(call, "solver") or has_unpacking(call):
        return None
    return Fix.safe(add_arguments(module, call, named(module, "solver", string(module, "liblinear", call))))


def digits(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
    text = given.value if isinstance(given, ast.Constant) else None
    is_code = isinstance(text, str) and re.fullmatch(r"[1-9]{3}", text)
    return Fix.safe(replace(module, given, str(text))) if is_code else None


def generator(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
    if not isinstance(given, ast.GeneratorExp) or len(call.args) + len(call.keywords) > 1:
        return None
    return Fix.safe(rename_use(module, call.func, "sum")) if isinstance(call.func, ast.Attribute) else MANUAL


def any_seed(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
    sources = origins(Site(module, given))
    names = [qualified_name(where, node.func) or "" for where, node in sources if isinstance(node, ast.Call)]
    if any(re.fullmatch(r"numpy\.u?int\d+", name) for name in names):
        return Fix.safe(around(module, "lambda x: int(x)", given))
    is_hashed = any(isinstance(node, ast.Tuple) for _, node in sources) or any(name in _MOMENTS for name in names)
    return Fix.safe(around(module, "lambda x: hash(x)", given)) if is_hashed else None


def column_of_classes(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
    scores = argument(call, 0, "input")
    if not scores or not is_old(module) or values_of(module, given).rank != 2 or values_of(module, scores).rank != 2:
        return None
    dtype = values_of(module, given).dtype
    return Fix.safe(around(module, "lambda x: x.squeeze(1)", given)) if dtype is Dtype.INTEGER else None


def loaded_without_aux(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
    weights = argument(call, 0, "pretrained") or argument(call, None, "weights")
    is_loaded = weights and getattr(weights, "value", True) not in (False, None)
    return MANUAL if is_loaded and getattr(given, "value", None) is False else None


def norm_as_number(module: Module, call: ast.Call, given: ast.expr) -> Fix | None:
    uses = goes_to(Site(module, call)).ends
    takers = [(where, taker) for where, use, _ in uses if (taker := where.call_taking(use))]
    takers = [(where, taker) for where, taker in takers if not keyword(taker, "default") and not keyword(taker, "cls")]
    if not any(qualified_name(where, taker.func) in _TAKE_NO_TENSOR for where, taker in takers):
        return None
    is_tensor = any(where.attribute_of(use) for where, use, slots in uses if not slots)
    return (Fix.safe if is_old(module) and not is_tensor else Fix.unsafe)(around(module, "lambda x: x.item()", call))
