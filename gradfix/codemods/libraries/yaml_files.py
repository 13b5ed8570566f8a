"""For GF247: the YAML files that a project fills with objects, which `FullLoader` refuses since PyYAML 5.4."""

import ast

from gradfix.analysis.age import library_calls
from gradfix.analysis.graph import comes_from, members
from gradfix.analysis.syntax import Module, Site, argument, called_name, walk
from gradfix.analysis.values import Kind, values_of

_OBJECTS = (Kind.OTHER, Kind.MODULE, Kind.TENSOR, Kind.ARRAY)


def dump_of_objects(module: Module, load: ast.Call) -> Site | None:
    """A call of `yaml.dump` that writes an object to a file with the name of the one that is loaded."""
    names = _file_names(module, argument(load, 0, "stream"))
    for home in module.project.modules_mentioning("yaml") if names else ():
        for dump, _ in library_calls(home, ["yaml.dump"]):
            content = argument(dump, 0, "data")
            if content and names & _file_names(home, argument(dump, 1, "stream")):
                parts = [Site(home, content), *members(Site(home, content))]
                if any(values_of(*part).seen_as(*_OBJECTS) for part in parts):
                    return Site(home, dump)
    return None


def _file_names(module: Module, stream: ast.expr | None) -> set[str]:
    """The names of YAML files that are spelled in the path of an open file."""
    sources = comes_from(Site(module, stream), _path_of).ends if stream else ()
    texts = [part.value for _, node, _ in sources for part in walk(node) if isinstance(part, ast.Constant)]
    return {text.rpartition("/")[2] for text in texts if isinstance(text, str) and text.endswith((".yml", ".yaml"))}


def _path_of(module: Module, node: ast.AST) -> ast.AST | None:
    if isinstance(item := module.parent(node), ast.withitem) and item.optional_vars is node:
        return item.context_expr
    return argument(node, 0, "file") if isinstance(node, ast.Call) and called_name(node) == "open" else None
