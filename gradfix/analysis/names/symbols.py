"""What a name or dotted name means, through imports, star imports, re-exports and aliases."""

import ast
import builtins
import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from gradfix.analysis.names.imports import LIBRARIES, find_import, layout
from gradfix.analysis.syntax import (
    Binding,
    Module,
    Site,
    alias_name,
    assigned_value,
    bindings_in,
    is_none,
    is_tangled,
    last_name,
    per_module,
    per_round,
    reaching,
    reaching_end,
)


class External(NamedTuple):
    """Something outside the project, such as `torch.nn.functional.relu` or `builtins.len`."""

    name: str


class Package(NamedTuple):
    """A module or folder of the project."""

    location: Path


# A Site is the `def`, `class`, parameter or assigned name that gives the name its value.
Symbol = External | Package | Site

# The library names that rules care about and that old code takes by a star import.
_STAR_EXPORTS = {
    "torch": "autograd nn Tensor FloatTensor LongTensor ByteTensor",
    "torch.autograd": "Function Variable gradcheck",
    "torch.autograd.function": "Function InplaceFunction once_differentiable torch",
    "torch.autograd.variable": "Variable torch",
    "torch.nn": "Module Parameter Sequential Linear Conv2d ReLU functional init",
    "torchvision.transforms": "Scale RandomSizedCrop Compose",
}
_STAR_IMPORT = re.compile(r"import[ \t]*\*")
_SAME_THING = {
    "torch.autograd.function.Function": "torch.autograd.Function",
    "torch.autograd.function.torch": "torch",
    "torch.autograd.variable.Variable": "torch.autograd.Variable",
    "torch.autograd.variable.torch": "torch",
    "torch.nn.modules.Module": "torch.nn.Module",
    "torch.nn.modules.module.Module": "torch.nn.Module",
    "torch.nn.parameter.Parameter": "torch.nn.Parameter",
}


@lru_cache(maxsize=4096)
def _external(name: str) -> External:
    return External(_SAME_THING.get(name, name))


def _unique(symbols: Iterable[Symbol]) -> tuple[Symbol, ...]:
    return tuple(dict.fromkeys(symbols))


def meanings(module: Module, node: ast.AST) -> tuple[Symbol, ...]:
    """Everything that a name or dotted name may mean; nothing for other expressions, or if unknown."""
    if type(node) is not ast.Attribute:
        return _meanings(module, node) if type(node) is ast.Name else ()
    owners = meanings(module, node.value)
    if len(owners) < 2:
        return owners and _member(module, owners[0], node.attr)
    return _unique(found for owner in owners for found in _member(module, owner, node.attr))


@per_round(on_cycle=())
def _meanings(module: Module, node: ast.Name) -> tuple[Symbol, ...]:
    bindings = reaching(module, node)
    if not bindings or bindings[0].scope is module.tree:
        starred = _from_star_imports(module, node.id, bindings)
        if starred or not bindings:
            return starred or ((External(f"builtins.{node.id}"),) if hasattr(builtins, node.id) else ())
    return () if is_tangled(module, bindings) else _of_bindings(module, bindings)


def meaning(module: Module, node: ast.AST) -> Symbol | None:
    """The one thing that a name or dotted name means."""
    found = meanings(module, node)
    return found[0] if len(found) == 1 else None


def qualified_name(module: Module, node: ast.AST) -> str | None:
    """The full name of something outside the project: `torch.nn.functional.relu` for `F.relu`."""
    found = meanings(module, node)
    return found[0].name if len(found) == 1 and type(found[0]) is External else None


def is_torch_call(module: Module, call: ast.Call) -> bool:
    return (qualified_name(module, call.func) or "").startswith("torch.")


def external_uses(module: Module, wanted: Collection[str]) -> Iterator[tuple[ast.Name | ast.Attribute, str]]:
    """Each expression that means one of these full names, with that name."""
    endings = _endings(frozenset(wanted))
    endings |= {imported.asname for imported in module.nodes(ast.alias) if imported.asname and imported.name in endings}
    for node in module.mentions(*sorted(module.words & endings)):
        if isinstance(node.ctx, ast.Load) and (name := qualified_name(module, node)) and name in wanted:
            yield node, name


@lru_cache(maxsize=256)
def _endings(names: frozenset[str]) -> frozenset[str]:
    return frozenset(name.rpartition(".")[2] for name in names)


def external_calls(module: Module, wanted: Collection[str]) -> Iterator[tuple[ast.Call, str]]:
    """Each call of one of these full names, with that name."""
    return ((call, name) for node, name in external_uses(module, wanted) if (call := module.call_of(node)))


def _of_bindings(module: Module, bindings: list[Binding]) -> tuple[Symbol, ...]:
    if len(bindings) == 1:
        return binding_meanings(module, bindings[0].node)
    # `except ImportError: name = None` gives nothing that could be used.
    usable = [binding for binding in bindings if not is_none(assigned_value(module, binding.node))]
    return _unique(found for binding in usable or bindings for found in binding_meanings(module, binding.node))


def binding_meanings(module: Module, node: ast.AST) -> tuple[Symbol, ...]:
    """What the name that `node` binds means."""
    if isinstance(node, ast.alias):
        return _imported(module, node)
    value = assigned_value(module, node) if isinstance(node, ast.Name) else None
    return (value and meanings(module, value)) or (Site(module, node),)


@per_round(on_cycle=())
def _imported(module: Module, alias: ast.alias) -> tuple[Symbol, ...]:
    statement = module.parent(alias)
    if isinstance(statement, ast.ImportFrom):
        groups = _sources(module, statement)
        found = (_unique(site for owner in group for site in _member(module, owner, alias.name)) for group in groups)
        return next(filter(None, found), ())
    dotted = alias.name if alias.asname else alias_name(alias)
    locations = find_import(module, alias.name, 0)
    if not locations:
        return (_external(dotted),)
    depth = alias.name.count(".") - dotted.count(".")
    return tuple(Package(path.parents[depth - 1] if depth else path) for path in locations[0])


def _sources(module: Module, statement: ast.ImportFrom) -> list[tuple[Symbol, ...]]:
    groups = find_import(module, statement.module or "", statement.level)
    if groups or statement.level:
        return [tuple(Package(path) for path in group) for group in groups]
    return [(External(statement.module or ""),)]


def _member(asker: Module, owner: Symbol, name: str) -> tuple[Symbol, ...]:
    if isinstance(owner, External):
        return (_external(f"{owner.name}.{name}"),)
    is_plain = isinstance(owner, Site) and type(owner.node) is not ast.ClassDef
    return () if is_plain else _project_member(asker, owner, name)


@per_round(on_cycle=())
def _project_member(asker: Module, owner: Site | Package, name: str) -> tuple[Symbol, ...]:
    if isinstance(owner, Site):
        return _of_bindings(owner.module, bindings_in(owner.module, owner.node, name))
    source = module_at(asker, owner)
    if source and (found := global_meanings(source, name)):
        return found
    return (Package(owner.location / name),) if owner.location / name in layout(asker.project).locations else ()


def module_at(asker: Module, package: Package) -> Module | None:
    path = layout(asker.project).files.get(package.location)
    return asker.project.module(path) if path else None


@per_round(on_cycle=())
def global_meanings(module: Module, name: str) -> tuple[Symbol, ...]:
    """What another file gets when it imports `name` from this one."""
    bindings = reaching_end(module, bindings_in(module, module.tree, name))
    return _from_star_imports(module, name, bindings) or _of_bindings(module, bindings)


@per_module
def star_imports(module: Module) -> list[ast.ImportFrom]:
    return [statement for statement in module.nodes(ast.ImportFrom) if statement.names[0].name == "*"]


def star_sources(module: Module, statement: ast.ImportFrom, name: str | None = None) -> list[Module]:
    """The project's modules that a star import takes its names from; with a `name`, those that could give it."""
    groups = _sources(module, statement)
    packages = [site for site in (groups[0] if groups else ()) if isinstance(site, Package)]
    return list(filter(None, (module_at(module, package) for package in packages if _may_give(module, package, name))))


def _may_give(asker: Module, package: Package, name: str | None) -> bool:
    """A test of the text, which spares parsing every module behind a package's star imports."""
    path = layout(asker.project).files.get(package.location)
    text = asker.project.text(path) if path else ""
    return not name or name in text or _STAR_IMPORT.search(text) is not None


def _from_star_imports(module: Module, name: str, bindings: list[Binding]) -> tuple[Symbol, ...]:
    """What the last star import that gives `name` gives, unless one of `bindings` comes after it."""
    for statement in reversed(star_imports(module)):
        if any(getattr(binding.node, "lineno", 0) > statement.lineno for binding in bindings):
            break
        if not statement.level and name in _STAR_EXPORTS.get(statement.module or "", "").split():
            return (_external(f"{statement.module}.{name}"),)
        if not statement.level and (statement.module or "").partition(".")[0] in LIBRARIES:
            continue
        sources = [source for source in star_sources(module, statement, name) if _star_exports(source, name)]
        if found := _unique(symbol for source in sources for symbol in global_meanings(source, name)):
            return found
    return ()


def _star_exports(module: Module, name: str) -> bool:
    listed = listed_exports(module)
    return not name.startswith("_") if listed is None else name in listed


@per_module
def listed_exports(module: Module) -> frozenset[str] | None:
    """The names in `__all__`, if the file spells them out."""
    statements = [module.statement_of(node) for node in module.names("__all__")]
    parts = [node for statement in statements for node in ast.walk(statement)]
    if not statements or any(last_name(node) not in (None, "__all__", "append", "extend") for node in parts):
        return None
    return frozenset(node.value for node in parts if isinstance(node, ast.Constant) and isinstance(node.value, str))
