"""Where a class, function or variable is used, in every file and under every name."""

import ast
from collections import defaultdict

from gradfix.analysis.names.function_names import possible_function_names
from gradfix.analysis.names.importers import files_that_may_use, is_much
from gradfix.analysis.names.symbols import Symbol, binding_meanings, meanings
from gradfix.analysis.syntax import Module, Site, assignment_targets, binding_of, per_round, uses_of


@per_round(on_cycle=())
def references(definition: Site) -> tuple[Site, ...]:
    """The expressions that may mean what a `def`, `class` or assigned name binds.

    `alias = name` is followed and is not itself listed; neither are imports. Unless it may be a Function, what a
    great deal of code may use is looked for in its own file only.
    """
    binding = binding_of(definition.module, definition.node)
    if not binding:
        return ()
    found: dict[Site, None] = {}
    if not isinstance(binding.scope, ast.Module | ast.ClassDef):
        local = [binding]
        for other in local:
            for use in uses_of(definition.module, other):
                aliases = [binding_of(definition.module, name) for name in _aliases(Site(definition.module, use))]
                local += [alias for alias in aliases if alias and alias not in local]
                found.update({} if aliases else {Site(definition.module, use): None})
        return tuple(found)
    owner = binding.scope.name if isinstance(binding.scope, ast.ClassDef) else None
    project, homes = definition.project, [(definition.module, binding.name)]
    for home, word in homes:
        paths = files_that_may_use(home, word, owner)
        if is_much(project, paths) and binding.name not in possible_function_names(project):
            paths = [home.path]
        modules = filter(None, map(project.module, paths))
        for site in (place for module in modules for place in _mentions_by_meaning(module, word).get(definition, ())):
            if isinstance(site.node, ast.alias):
                new_words = [site.node.asname or word]
            elif not (new_words := [name.id for name in _aliases(site)]):
                found[site] = None
            homes += [(site.module, text) for text in new_words if (site.module, text) not in homes]
    return tuple(found)


def apply_references(cls: Site) -> list[Site]:
    """Each `F.apply`, under any name of the class."""
    return [Site(module, module.parent(use)) for module, use in references(cls) if module.attribute_of(use) == "apply"]


def _aliases(site: Site) -> list[ast.Name]:
    """The variables that the expression is assigned to, if that is all that happens to it."""
    module = site.module
    targets = assignment_targets(module, site.node)
    names = [target for target in targets if isinstance(target, ast.Name)]
    # A class attribute is reached through instances, which a search by meaning does not see.
    in_class = names and isinstance(module.parent(module.statement_of(site.node)), ast.ClassDef)
    return names if len(names) == len(targets) and not in_class else []


@per_round(on_cycle={})
def _mentions_by_meaning(module: Module, word: str) -> dict[Symbol, list[Site]]:
    found: dict[Symbol, list[Site]] = defaultdict(list)
    for node, symbols in _mentions(module, word):
        for symbol in symbols:
            found[symbol].append(Site(module, node))
    return found


def _mentions(module: Module, word: str) -> list[tuple[ast.AST, tuple[Symbol, ...]]]:
    renames = [imported for imported in module.nodes(ast.alias) if imported.name == word and imported.asname]
    uses = [node for node in module.mentions(word) if isinstance(node.ctx, ast.Load)]
    return [
        *((rename, binding_meanings(module, rename)) for rename in renames),
        *((use, meanings(module, use)) for use in uses),
    ]
