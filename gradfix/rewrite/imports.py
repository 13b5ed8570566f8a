"""Spells a library's name with the file's own imports, and adds or removes imports and helpers."""

import ast
import sys

from gradfix.analysis.age import imported_names
from gradfix.analysis.names import External, binding_meanings, global_meanings, star_imports
from gradfix.analysis.syntax import Module, alias_name, code_statements, unused_name, visible_bindings, walk
from gradfix.model import Edit
from gradfix.rewrite.code import Code, text_of
from gradfix.rewrite.fragments import as_lines
from gradfix.rewrite.lines import line_end
from gradfix.rewrite.lists import set_imported_names
from gradfix.rewrite.statements import insert_after, insert_before, remove_statements, start_with_comments

# Importing the package is not enough to reach these.
_SEPARATE_MODULES = (
    "collections.abc",
    "PIL.Image",
    "torch.utils.checkpoint",
    "urllib.",
    "scipy.",
    "sklearn.",
    "six.moves",
    "matplotlib.pyplot",
)


def spell(module: Module, full_name: str, at: ast.AST, import_name: bool = False) -> Code:
    """The shortest way to write `torch.nn.functional.relu` at a node. It brings an import with it if one is needed.

    A new import is of the package, or with `import_name` of the name itself.
    """
    spellings = [text for alias in module.nodes(ast.alias) if (text := _through(module, alias, full_name, at))]
    if not spellings and _is_used_through_star(module, full_name, at):
        spellings = [full_name]
    if spellings:
        return Code((min(spellings, key=len),), ast.Name("_"))
    owner, _, name = full_name.rpartition(".")
    package = owner if full_name.startswith(_SEPARATE_MODULES) else full_name.partition(".")[0]
    package = full_name if full_name in _SEPARATE_MODULES else package
    wanted = name if import_name else package.partition(".")[0]
    if import_name or _is_taken(module, wanted, at):
        local = unused_name(module, wanted) if _is_taken(module, wanted, at) else wanted
        statement = f"from {owner} import {name}" if import_name else f"import {package}"
        text = local + ("" if import_name else full_name.removeprefix(package))
        return Code(
            (text,), ast.Name("_"), tuple(add_import(module, statement + f" as {local}" * (local != wanted), at))
        )
    return Code((full_name,), ast.Name("_"), tuple(add_import(module, f"import {package}", at)))


def _is_used_through_star(module: Module, full_name: str, at: ast.AST) -> bool:
    """Whether the file already relies on a star import for the package."""
    package = full_name.partition(".")[0]
    stars = [star for star in star_imports(module) if star in module.tree.body]
    if not stars or full_name.startswith(_SEPARATE_MODULES) or visible_bindings(module, package, at):
        return False
    is_in_force = stars[-1].lineno < getattr(at, "lineno", 0) and bool(module.names(package))
    return is_in_force and global_meanings(module, package) == (External(package),)


def _is_taken(module: Module, name: str, at: ast.AST) -> bool:
    bound = [
        meaning for binding in visible_bindings(module, name, at) for meaning in binding_meanings(module, binding.node)
    ]
    return any(meaning != External(name) for meaning in bound or global_meanings(module, name))


def _through(module: Module, alias: ast.alias, full_name: str, at: ast.AST) -> str | None:
    """`full_name`, written through one existing import, if that is sure to be in force at the node."""
    statement, local = module.statement_of(alias), alias_name(alias)
    if isinstance(statement, ast.ImportFrom):
        imported = given = f"{'.' * statement.level}{statement.module}.{alias.name}"
    else:
        imported, given = alias.name, alias.name if alias.asname else local
    if not f"{full_name}.".startswith(f"{given}."):
        return None
    if any(full_name.startswith(package) and not imported.startswith(package) for package in _SEPARATE_MODULES):
        return None
    bindings = visible_bindings(module, local, at)
    if not any(binding.node is alias for binding in bindings):
        return None
    if any(binding_meanings(module, binding.node) != binding_meanings(module, alias) for binding in bindings):
        return None
    holder = module.parent(statement)
    runs_later = module.function_of(at) is not module.function_of(statement)
    is_in_force = module.contains(holder, at) and (runs_later or statement.lineno < getattr(at, "lineno", 0))
    return local + full_name.removeprefix(given) if is_in_force else None


def add_import(module: Module, statement: str, needed_at: ast.AST) -> list[Edit]:
    """Add an import after the file's first run of imports, or beside a lazy or optional import of the library.

    The same edit from several fixes is made once.
    """
    full_name = ".".join(statement.partition(" as ")[0].split()[1::2])
    if lazy := _lazy_import(module, full_name.partition(".")[0], needed_at):
        return insert_after(module, lazy, statement)
    if optional := _optional_import(module, full_name, needed_at):
        return insert_before(module, optional, statement)  # the old import may be one that always fails
    position = _after_imports(module, needed_at)
    return [Edit(module.path, position, position, as_lines(module, [statement], None))]


def _lazy_import(module: Module, package: str, at: ast.AST) -> ast.stmt | None:
    """The import that brings a library to the node, if only functions import it: the rest may run without it."""
    imports: list[ast.stmt] = [
        *(node for node in module.nodes(ast.Import) for alias in node.names if alias.name.split(".")[0] == package),
        *(node for node in module.nodes(ast.ImportFrom) if (node.module or "").split(".")[0] == package),
    ]
    if package in sys.stdlib_module_names or not all(map(module.function_of, imports)):
        return None
    earlier = [node for node in imports if node.lineno < getattr(at, "lineno", 0)]
    return next(
        (node for node in earlier if module.function_of(node) is module.parent(node) is module.function_of(at)), None
    )


def _optional_import(module: Module, full_name: str, at: ast.AST) -> ast.stmt | None:
    """An import of the same thing, or the one that the node needs now, alone in a `try` that has no other to try."""
    names = [part for part in walk(at) if isinstance(part, ast.Name)] if isinstance(at, ast.expr) else []
    used = [binding.node for name in names for binding in visible_bindings(module, name.id, name)]
    for alias, name in imported_names(module).items():
        statement = module.statement_of(alias)
        attempt = module.parent(statement)
        is_needed = name == full_name or (alias in used and name.partition(".")[0] == full_name.partition(".")[0])
        if is_needed and isinstance(attempt, ast.Try) and attempt.body == [statement]:
            is_replaced = any(type(node) is ast.alias for handler in attempt.handlers for node in walk(handler))
            if attempt in module.tree.body and not is_replaced and statement.lineno < getattr(at, "lineno", 0):
                return statement
    return None


def add_helper(module: Module, name: str, definition: str, needed_at: ast.AST) -> Code:
    """The name of a top-level function, with the edit that defines it unless the file already has it.

    `definition` says `{name}` for the name. A different function of that name is avoided.
    """
    while existing := visible_bindings(module, name, needed_at):
        wanted = ast.parse(definition.replace("{name}", name)).body[0]
        if len(existing) == 1 and ast.dump(existing[0].node) == ast.dump(wanted):
            return Code((name,), ast.Name(name))
        name += "_"
    position = _after_imports(module, needed_at)
    following = module.text[position : position + 2]
    text = "\n\n" + text_of(module, as_lines(module, [definition.replace("{name}", name).strip("\n")], None))
    if following == "\n\n":
        # Between the blank lines, it comes after any import that another fix adds.
        insertions = [(position + 1, text[1:] + "\n")]
    elif following.startswith("\n"):
        # As edits of their own, here and below, blank lines are added once, however many helpers there are.
        insertions = [(position, text), (position + 1, "\n")]
    else:
        insertions = [(position, "\n\n"), (position, text[2:] + "\n\n")]
    return Code((name,), ast.Name(name), tuple(Edit(module.path, at, at, (new,)) for at, new in insertions))


def _after_imports(module: Module, needed_at: ast.AST) -> int:
    """The start of a line after the imports that open the file, and before the node."""
    body = code_statements(module.tree)
    last = None
    for statement in body:
        is_import = isinstance(statement, ast.Import | ast.ImportFrom)
        if module.contains(statement, needed_at) or (last and not is_import):
            break
        last = statement if is_import else last
    if last:
        return line_end(module, module.span(last).end)
    if body is not module.tree.body:
        return line_end(module, module.span(module.tree.body[0]).end)
    start = start_with_comments(module, body[0])
    # Comments at the very top may be a shebang, a coding cookie or a licence.
    return (
        start
        or module.line_starts[
            min(statement.lineno for statement in (body[0], *getattr(body[0], "decorator_list", ()))) - 1
        ]
    )


def remove_import(module: Module, *aliases: ast.alias) -> list[Edit]:
    """Remove names from one import statement, or the statement with its last name."""
    statement = module.statement_of(aliases[0])
    assert isinstance(statement, ast.Import | ast.ImportFrom)
    kept = [name for name in statement.names if name not in aliases]
    return set_imported_names(module, statement, kept) if kept else remove_statements(module, statement)
