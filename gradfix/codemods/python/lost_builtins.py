"""GF302."""

import ast
import sys
from collections.abc import Iterator

from gradfix.analysis.age import DISTINCT_BUILTINS, PLAIN_BUILTINS, is_caught, lost_builtins, python2_fix
from gradfix.analysis.names import star_imports, star_sources
from gradfix.analysis.syntax import Module, has_unpacking, is_literal, is_name, visible_bindings
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import Code, replace
from gradfix.rewrite.imports import spell
from gradfix.rewrite.lists import set_elements
from gradfix.rewrite.renames import spelled
from gradfix.rewrite.statements import remove_statements

_RENAMED = {
    "xrange": "range",
    "basestring": "str",
    "unicode": "str",
    "unichr": "chr",
    "long": "int",
    "raw_input": "input",
    "StandardError": "Exception",
    "file": "open",
    "reduce": "functools.reduce",
    "reload": "importlib.reload",
    "intern": "sys.intern",
}
_ADVICE = {
    "cmp": "write `(a > b) - (a < b)`",
    "execfile": "use `exec` on the file's text",
    "apply": "call the function with `*` and `**`",
    "buffer": "use `memoryview` or a slice",
    "coerce": "convert the numbers yourself",
    "file": "test for `io.IOBase`",
    "unicode": "decode only what is `bytes`, since text is `str` already",
}
_NAMES = (*DISTINCT_BUILTINS, *PLAIN_BUILTINS)


@rule("GF302", "lost-builtin", triggers=_NAMES)
def lost_builtin(module: Module) -> Iterator[Diagnostic]:
    """A Python 2 builtin that Python 3 does not have.

    `xrange`, `basestring`, `unicode`, `unichr`, `long`, `raw_input`, `file`, `StandardError`, `reduce`, `reload` and
    `intern` get their new names. Plain calls of `cmp`, `execfile` and `apply` are written out. Other uses of those,
    `buffer` and `coerce` are reported.

    A name that the project defines or imports is left alone, and so is one behind a version check or in a `try` that
    catches `NameError`. In one that catches any error, the fix is safe only in code that ran on Python 2.

    Before:

    ```python
    import operator

    for step in xrange(3):
        count = reduce(operator.mul, shape) if isinstance(shape, tuple) else long(shape)
    ```

    After:

    ```python
    import operator
    from functools import reduce

    for step in range(3):
        count = reduce(operator.mul, shape) if isinstance(shape, tuple) else int(shape)
    ```
    """
    for node in lost_builtins(module, _NAMES):
        if edits := _repair(module, node):
            is_open = node.id in ("long", "file", "cmp") and _has_foreign_star_import(module)
            # Behind a handler for any error, the program runs today without the statement.
            may_run = is_open or is_caught(module, node, {"NameError"})
            fix = python2_fix(module, edits) if may_run else Fix.safe(edits)
            yield Diagnostic(node, f"Python 3 has no builtin `{node.id}`.", fix)
        else:
            yield Diagnostic(node, f"Python 3 has no builtin `{node.id}`; {_ADVICE[node.id]}.")


def _has_foreign_star_import(module: Module) -> bool:
    foreign = [star.module or "" for star in star_imports(module) if not star_sources(module, star)]
    return any(name.partition(".")[0] not in sys.stdlib_module_names for name in foreign)


def _repair(module: Module, node: ast.Name) -> list[Edit]:
    call, parent = module.call_of(node), module.parent(node)
    if call and node.id == "reload" and [passed for passed in call.args if is_name(passed, "sys")]:
        # It only brought back `sys.setdefaultencoding`.
        statement = module.parent(call)
        if isinstance(statement, ast.Expr):
            return remove_statements(module, statement)
    if call and (node.id not in _RENAMED or (node.id == "unicode" and len(call.args) + len(call.keywords) > 1)):
        return _written_out(module, node.id, call)
    if node.id not in _RENAMED or (node.id == "file" and not call):
        return []
    new = _RENAMED[node.id]
    if isinstance(parent, ast.Assign) and len(parent.targets) == 1 and is_name(parent.targets[0], new):
        is_only_binding = len(visible_bindings(module, new, node)) == 1
        if is_only_binding and not isinstance(module.parent(parent), ast.ClassDef):
            return remove_statements(module, parent)
    if isinstance(parent, ast.Tuple) and any(is_name(part, new) for part in parent.elts):
        return _without(module, parent, node) or replace(module, node, "{}", _new_name(module, node))
    return replace(module, node, "{}", _new_name(module, node))


def _new_name(module: Module, node: ast.Name) -> Code:
    new = _RENAMED[node.id]
    if node.id in ("reduce", "reload"):
        return spell(module, new, node, import_name=True)
    bindings = visible_bindings(module, new, node)
    # After `range = xrange`, which goes, the name is the builtin again.
    if len(bindings) == 1 and is_name(getattr(module.parent(bindings[0].node), "value", None), node.id):
        return Code((new,), ast.Name(new))
    return spelled(module, new, node)


def _without(module: Module, types: ast.Tuple, node: ast.Name) -> list[Edit]:
    """`isinstance(x, (int, long))` would name one type twice."""
    call = module.parent(types)
    if not (isinstance(call, ast.Call) and is_name(call.func, "isinstance")):
        return []
    kept = [part for part in types.elts if part is not node]
    return replace(module, types, "{}", kept[0]) if len(kept) == 1 else set_elements(module, types, kept)


def _written_out(module: Module, name: str, call: ast.Call) -> list[Edit]:
    args = call.args
    if call.keywords or has_unpacking(call):
        return []
    rest = ", ".join(f"{{{number}}}" for number in range(1, len(args)))
    if name == "cmp" and len(args) == 2 and all(map(_can_repeat, args)):
        return replace(module, call, "({0} > {1}) - ({0} < {1})", *args)
    if name == "execfile" and 1 <= len(args) <= 3:
        return replace(module, call, f"exec(open({{0}}).read(){', ' * bool(rest)}{rest})", *args)
    if name == "apply" and 1 <= len(args) <= 3:
        return replace(module, call, ("{0}()", "{0}(*{1})", "{0}(*{1}, **{2})")[len(args) - 1], *args)
    if name == "unicode" and isinstance(args[0], ast.Constant) and isinstance(args[0].value, str):
        # An escape stood for one byte of a character.
        is_plain = args[0].value.isascii() or "\\" not in module.source(args[0])
        return replace(module, call, "{}", args[0]) if is_plain else []
    if name == "unicode" and _can_repeat(args[0]):
        return replace(module, call, f"{{0}}.decode({rest}) if isinstance({{0}}, bytes) else {{0}}", *args)
    return []


def _can_repeat(node: ast.expr) -> bool:
    """Whether evaluating `node` again does no harm."""
    match node:
        case ast.Attribute(value=inner) | ast.Call(func=ast.Name(id="len" | "abs"), args=[inner]):
            return _can_repeat(inner)
        case ast.Subscript():
            return _can_repeat(node.value) and _can_repeat(node.slice)
    return isinstance(node, ast.Name) or is_literal(node)
