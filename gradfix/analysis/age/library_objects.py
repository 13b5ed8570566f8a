"""Which library class a value is an instance of, and which library function or method a call runs."""

import ast
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from gradfix.analysis.age.compatibility import is_fallback
from gradfix.analysis.age.libraries import library_calls, spelled_names
from gradfix.analysis.graph import attribute_definitions, classes_of, comes_from, members, origins
from gradfix.analysis.names import (
    External,
    external_bases,
    find_member,
    is_class,
    is_super_call,
    lineage,
    meaning,
    own_member,
    qualified_name,
)
from gradfix.analysis.syntax import Module, Project, Site, argument, is_none, last_name, per_round
from gradfix.analysis.values import Kind, observed_classes, values_of

_FRAME, _SERIES, _GROUP = "pandas.DataFrame", "pandas.Series", "h5py.Group"
_FIGURE, _AXES, _IMAGE = "matplotlib.figure.Figure", "matplotlib.axes.Axes", "PIL.Image.Image"
_TREE, _ELEMENT = "xml.etree.ElementTree.ElementTree", "xml.etree.ElementTree.Element"
_SPARSE = "scipy.sparse.csr_matrix"
_SAME_TABLE = "append astype copy drop drop_duplicates dropna fillna head rename replace sample sort_values tail"


def _giving(cls: str, owner: str, names: str) -> dict[str, str]:
    return {f"{owner}.{name}": cls for name in names.split()}


# The class of what a function, method or attribute gives. `[]` stands for an item, and `0` or `1` for a part of a pair.
_GIVES = {
    **_giving(_FRAME, "pandas", "read_csv read_table read_excel read_json read_hdf merge get_dummies concat"),
    **_giving(_FRAME, _FRAME, f"{_SAME_TABLE} T from_dict from_records join merge reset_index set_index transpose"),
    **_giving(_SERIES, _SERIES, f"{_SAME_TABLE} map value_counts"),
    **_giving("pandas.indexer", _FRAME, "loc iloc ix"),
    **_giving(_FIGURE, "matplotlib.pyplot", "figure gcf subplots.0"),
    **_giving(_AXES, "matplotlib.pyplot", "gca subplot axes subplot2grid subplots.1"),
    **_giving(_AXES, _FIGURE, "add_subplot add_axes gca"),
    **_giving(_AXES, _AXES, "[] twinx twiny flat flatten ravel"),
    **_giving(_FIGURE, _AXES, "figure get_figure"),
    **_giving("matplotlib.backends.backend_agg.FigureCanvasAgg", _FIGURE, "canvas"),
    **_giving(_IMAGE, "PIL.Image", "open new fromarray frombytes merge blend"),
    **_giving(_IMAGE, _IMAGE, "convert copy crop resize rotate transpose filter"),
    **_giving("PIL.ImageDraw.ImageDraw", "PIL.ImageDraw", "Draw"),
    **_giving("PIL.ImageFont.FreeTypeFont", "PIL.ImageFont", "truetype load_default"),
    **_giving("array.array", "array", "array"),
    **_giving(_GROUP, "h5py", "File"),
    **_giving(_GROUP, _GROUP, "create_group require_group"),
    **_giving("h5py.Dataset", _GROUP, "[] get create_dataset"),
    **_giving("h5py.Dataset", "h5py.Dataset", "[] get"),
    **_giving(_TREE, "xml.etree.ElementTree", "parse"),
    **_giving(_ELEMENT, "xml.etree.ElementTree", "fromstring XML SubElement"),
    **_giving(_ELEMENT, _TREE, "getroot find findall iter"),
    **_giving(_ELEMENT, _ELEMENT, "[] find findall iter getchildren getiterator"),
    **_giving(_SPARSE, "scipy.sparse", "eye identity diags hstack vstack load_npz coo_matrix csc_matrix lil_matrix"),
    **_giving(_SPARSE, _SPARSE, "[] T astype dot multiply tocoo tocsc tocsr tolil transpose"),
}
_OF_KIND = {Kind.TENSOR: "torch.Tensor", Kind.ARRAY: "numpy.ndarray"}
_UNSPELLED = {*_GIVES.values(), *_OF_KIND.values()}
_RETURNING_SELF = ("fit", "cuda", "to")


class Callee(NamedTuple):
    """A library's function, class or `Class.method`. `explicit_self` is set for `Base.__init__(self, ...)`."""

    name: str
    explicit_self: bool = False


@lru_cache(maxsize=4096)
def short_name(name: str) -> str:
    """`torch.optim.Adam` for `torch.optim.adam.Adam`, as tables list it."""
    *owners, last = name.split(".")
    is_inner = len(owners) > 2 and owners[-1] != "lr_scheduler" and ".".join(owners[:-1]) in _GATHERING
    return ".".join([*owners[:-1], last]) if is_inner and last[:1].isupper() else name


_GATHERING = {
    "torch.optim", "torch.utils.data", "torch.distributions", "torchvision.datasets", "torchvision.models",
    "torchvision.transforms",
}  # fmt: skip


@per_round(on_cycle=frozenset())
def library_classes(site: Site) -> frozenset[str]:
    """The library classes that the value is seen to be an instance of, or to be. It may also be something else."""
    found = {base for cls in classes_of(site) for base in external_bases(cls)}
    for source in origins(site, True):
        found.update(_made_by(*source))
    return frozenset(map(short_name, found))


def receiver_classes(module: Module, member: ast.Attribute) -> frozenset[str]:
    """Like `library_classes`, with tensors and arrays, and without a class whose subclass has this member itself."""
    receiver = Site(module, member.value)
    if any(find_member(cls, member.attr) for cls in classes_of(receiver)):
        return frozenset()
    if found := library_classes(receiver) or observed_classes(module, member):
        return found
    values = values_of(*receiver).without(Kind.NONE)
    return frozenset(name for kind, name in _OF_KIND.items() if values.certainly(kind))


def may_be_of_another_class(value: Site) -> bool:
    """Whether the value also has a source that is no library's class, or whose class is not seen."""
    sources = [source for source in origins(value, True) if not is_none(source.node)]
    return bool(library_classes(value)) and not all(_made_by(*source) for source in sources)


def may_be_receiver(project: Project, cls: str) -> bool:
    """A quick test of whether `receiver_classes` can give this class anywhere in the project."""
    is_watched = project.settings.guidance.observed is not None
    return is_watched or cls in _UNSPELLED or bool(project.mentioning(cls.rpartition(".")[2]))


def _made_by(module: Module, node: ast.AST) -> Collection[str]:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return _bound_by(module, node)
    if isinstance(node, ast.Subscript):
        return _given(Site(module, node.value), "[]") or _part_of_frame(module, node) or _of_item(module, node)
    source = node.func if isinstance(node, ast.Call) else node
    if name := qualified_name(module, source):
        return [_GIVES.get(name, name)] if name in _GIVES or (last_name(source) or "")[:1].isupper() else []
    if isinstance(symbol := meaning(module, source), Site) and is_class(symbol):
        return external_bases(symbol)
    if source is not node and (chosen := _chosen_classes(module, source)):
        return chosen
    if not isinstance(source, ast.Attribute):
        return []
    if source.attr == "dataset":
        return _loaded_by(Site(module, source.value))
    if source is not node and source.attr in _RETURNING_SELF:
        return library_classes(Site(module, source.value))
    if source is node and source.attr not in _STEPS:
        return _held_by_argument(module, source)
    return _given(Site(module, source.value), source.attr) if source.attr in _STEPS else []


def _held_by_argument(module: Module, member: ast.Attribute) -> list[str]:
    """As in `data.loader`, where an instance of the project's class arrives as `data`."""
    classes = [cls for owner in origins(Site(module, member.value), True) for cls in classes_of(owner)]
    return [
        name for cls in classes for store in attribute_definitions(cls, member.attr) for name in library_classes(store)
    ]


def _part_of_frame(module: Module, item: ast.Subscript) -> list[str]:
    """A label selects a column and two select a cell. A mask, a list or a slice may leave a frame."""
    owners, key = library_classes(Site(module, item.value)), item.slice
    if owners == {_FRAME}:
        return [_SERIES] if isinstance(key, ast.Constant) else [_FRAME, _SERIES]
    is_cell = isinstance(key, ast.Tuple) and not any(isinstance(part, ast.Slice | ast.List) for part in key.elts)
    return [_FRAME, _SERIES] if "pandas.indexer" in owners and not is_cell else []


def _of_item(module: Module, item: ast.Subscript) -> list[str]:
    """As in `loaders["train"]`."""
    if not any(isinstance(table, ast.Dict | ast.DictComp) for _, table in origins(Site(module, item.value), True)):
        return []
    ends = comes_from(Site(module, item)).ends
    found = [library_classes(end.site) if isinstance(end.node, ast.Call) and not end.slots else () for end in ends]
    return [cls for classes in found for cls in classes] if all(found) else []


def _chosen_classes(module: Module, maker: ast.AST) -> list[str]:
    """The classes that a variable holds, and `package.*` for one that is looked up, as in `getattr(datasets, name)`."""
    names = []
    sources = origins(Site(module, maker))
    tables = [Site(where, node.value) for where, node in sources if isinstance(node, ast.Subscript)]
    for where, node in (*sources, *(cls for table in tables for cls in members(table))):
        match node:
            case ast.Call(ast.Name("getattr"), [package, _]) | ast.Subscript(ast.Attribute(package, "__dict__")):
                names.append(f"{qualified_name(where, package)}.*")
            case ast.Name() | ast.Attribute() if (last_name(node) or "")[:1].isupper():
                names.append(qualified_name(where, node) or "")
    return [name for name in names if name.rpartition(".")[0] in (*_GATHERING, "torch.optim.lr_scheduler")]


_STEPS = {name.rpartition(".")[2] for name in _GIVES}


def _given(owner: Site, step: str) -> list[str]:
    return [_GIVES[name] for cls in library_classes(owner) if (name := f"{cls}.{step}") in _GIVES]


def _bound_by(module: Module, target: ast.Name) -> Collection[str]:
    parent = module.parent(target)
    if isinstance(parent, ast.withitem):
        return library_classes(Site(module, parent.context_expr))
    if isinstance(parent, ast.For | ast.comprehension):
        return library_classes(Site(module, parent.iter)) & {_ELEMENT, _AXES}
    value = getattr(module.statement_of(target), "value", None)
    if isinstance(parent, ast.Tuple) and isinstance(value, ast.Call):
        position = parent.elts.index(target) if isinstance(module.parent(parent), ast.Assign) else 1
        name = f"{qualified_name(module, value.func)}.{position}"
        return [_GIVES[name]] if name in _GIVES else []
    return []


def _loaded_by(loader: Site) -> list[str]:
    loaders = [end for end in comes_from(loader).ends if last_name(getattr(end.node, "func", end.node)) == "DataLoader"]
    given = [(module, argument(call, 0, "dataset")) for module, call, _ in loaders if isinstance(call, ast.Call)]
    made = [
        end.site
        for module, dataset in given
        if dataset
        for end in comes_from(Site(module, dataset)).ends
        if not end.slots
    ]
    return [cls for dataset in made for cls in library_classes(dataset)]


def library_callee(module: Module, call: ast.Call) -> Callee | None:
    """The library class whose `__init__` a call runs, directly or through the project's subclasses, or the function."""
    if not isinstance(call.func, ast.Attribute) or last_name(call.func) != "__init__":
        return _named_by(module, call.func, explicit_self=False)
    if not is_super_call(call.func.value):
        return _named_by(module, call.func.value, explicit_self=True)
    assert isinstance(call.func.value, ast.Call)
    owner = module.enclosing(call, ast.ClassDef)
    named = call.func.value.args[:1]
    if not owner or (named and last_name(named[0]) not in (owner.name, "__class__")):
        return None
    name = _first_constructor(lineage(Site(module, owner))[1:])
    return Callee(name) if name else None


def _named_by(module: Module, node: ast.expr, explicit_self: bool) -> Callee | None:
    symbol = meaning(module, node)
    if isinstance(symbol, Site) and is_class(symbol):
        name = _first_constructor(lineage(symbol))
    else:
        name = symbol.name if isinstance(symbol, External) else None
    return Callee(name, explicit_self) if name else None


def _first_constructor(classes: tuple[Site | External, ...]) -> str | None:
    first = next((cls for cls in classes if isinstance(cls, External) or own_member(cls, "__init__")), None)
    return first.name if isinstance(first, External) else None


def function_calls(module: Module, wanted: Collection[str]) -> Iterator[tuple[ast.Call, Callee]]:
    """Each call of one of these functions or classes, also from a subclass's constructor. Fallbacks are left out."""
    names = {name for name in spelled_names(module) if short_name(name) in wanted}
    if not names:
        return
    yield from ((call, Callee(short_name(name))) for call, name in library_calls(module, names))
    classes = module.nodes(ast.ClassDef)
    heirs = [cls.name for cls in classes if any(qualified_name(module, base) in names for base in cls.bases)]
    for call in module.calls("__init__", *dict.fromkeys(heirs)) if heirs else ():
        callee = library_callee(module, call)
        is_new = callee and qualified_name(module, call.func) not in names
        if callee and is_new and callee.name in names and not is_fallback(module, call):
            yield call, callee._replace(name=short_name(callee.name))


def method_calls_on(module: Module, wanted: Collection[str]) -> Iterator[tuple[ast.Call, Callee]]:
    """Each call of one of these `Class.method`s, in a file that imports the class's library."""
    spelled = spelled_names(module)
    methods = {name.rpartition(".")[2] for name in wanted if name.partition(".")[0] in spelled}
    for member in module.attributes(*sorted(methods)):
        if (call := module.call_of(member)) and not qualified_name(module, member):
            names = [name for cls in receiver_classes(module, member) if (name := f"{cls}.{member.attr}") in wanted]
            if names and not is_fallback(module, call):
                yield call, Callee(min(names))
