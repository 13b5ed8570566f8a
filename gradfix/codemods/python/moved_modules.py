"""GF303."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import (
    DISSOLVED_MODULES,
    PLAIN_MODULES,
    RENAMED_MODULES,
    handles_both,
    is_lost_import,
    is_reexported,
    library_calls,
    library_uses,
    shows_python2,
)
from gradfix.analysis.graph import destinations
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, integer, last_name, uses_after, visible_bindings, walk
from gradfix.analysis.torch_ops import words
from gradfix.analysis.values import values_of
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.imports import remove_import
from gradfix.rewrite.renames import rename_use, renamings
from gradfix.rewrite.stale_imports import stale_imports
from gradfix.rewrite.statements import remove_statements


def _moved(old: str, new: str, names: str) -> dict[str, str]:
    return {f"{old}.{name}": f"{new}.{name}" for name in names.split()}


_BUFFERS = ("StringIO.StringIO", "cStringIO.StringIO")
_MEMBERS = {
    **_moved("urllib", "urllib.request", "urlopen urlretrieve urlcleanup pathname2url url2pathname getproxies"),
    **_moved("urllib", "urllib.parse", "quote quote_plus unquote unquote_plus urlencode"),
    **_moved("urllib2", "urllib.parse", "quote unquote"),
    **_moved("urllib2", "urllib.error", "URLError HTTPError"),
    **_moved(
        "urllib2",
        "urllib.request",
        """urlopen Request build_opener install_opener ProxyHandler HTTPHandler HTTPSHandler HTTPCookieProcessor
        HTTPRedirectHandler HTTPBasicAuthHandler HTTPPasswordMgrWithDefaultRealm""",
    ),
    **dict.fromkeys(_BUFFERS, "io.StringIO"),
    "configparser.SafeConfigParser": "configparser.ConfigParser",
    "UserDict.UserDict": "collections.UserDict",
    "UserDict.IterableUserDict": "collections.UserDict",
    "UserList.UserList": "collections.UserList",
    "sets.Set": "set",
    "sets.ImmutableSet": "frozenset",
    "itertools.izip": "zip",
    "itertools.imap": "map",
    "itertools.ifilter": "filter",
    "itertools.izip_longest": "itertools.zip_longest",
    "itertools.ifilterfalse": "itertools.filterfalse",
    "os.getcwdu": "os.getcwd",
    "string.letters": "string.ascii_letters",
    "string.lowercase": "string.ascii_lowercase",
    "string.uppercase": "string.ascii_uppercase",
    "string.atoi": "int",
    "string.atof": "float",
    "types.ListType": "list",
    "types.TupleType": "tuple",
    "types.DictType": "dict",
    "types.IntType": "int",
    "types.LongType": "int",
    "types.FloatType": "float",
    "types.BooleanType": "bool",
    "types.StringType": "str",
    "types.UnicodeType": "str",
    "types.StringTypes": "(str,)",
    "fractions.gcd": "math.gcd",
    "sys.maxint": "sys.maxsize",
    "time.clock": "time.process_time",
}
_LOST = {
    "inspect.getargspec": "`inspect.getfullargspec`, whose result has more fields",
    **{
        f"string.{name}": f"`str.{name}`" for name in words("join split strip lower upper replace find zfill maketrans")
    },
}
_TRIGGERS = (
    "getargspec",
    "from string",
    *(name for name in _LOST if name.startswith("string.")),
    *(name for name in (*RENAMED_MODULES, *DISSOLVED_MODULES) if name not in PLAIN_MODULES),
    *(f"{word} {name}" for name in PLAIN_MODULES for word in ("import", "from", ",")),
    *words(
        """urllib izip imap ifilter getcwdu letters lowercase uppercase atoi atof maxint setdefaultencoding clock"""
    ),
    *(name.partition(".")[2] for name in _MEMBERS if name.startswith(("types.", "fractions."))),
)
_BINARY_USERS = {"save", "savefig", "imsave", "imread", "open", "GzipFile", "ZipFile", "savez", "Pickler", "Unpickler"}
_BINARY_SOURCES = {"urlopen", "content", "b64decode", "tobytes", "tostring", "decompress"}


@rule("GF303", "moved-module", triggers=_TRIGGERS, turn=Turn.AFTER_FIXES)
def moved_module(module: Module) -> Iterator[Diagnostic]:
    """A standard module, or a name in one, that Python 3 has renamed.

    This covers `cPickle`, `Queue`, `ConfigParser`, `StringIO`, `urllib`, `urllib2`, `urlparse`, `httplib` and their
    like, `itertools.izip`, `string.letters`, `sys.maxint` and `time.clock`. A `StringIO` that holds an image, an
    archive or a pickle becomes `io.BytesIO`. A call of `sys.setdefaultencoding` is removed. The `string`
    functions that became methods are reported, and so is an `inspect.getargspec` whose whole result is used.
    `fractions.gcd` of floats or negative numbers gets an unsafe fix.

    The project's own modules are left alone, and so is an import behind a version check or with a fallback.

    Before:

    ```python
    import cPickle
    from itertools import izip

    pairs = dict(izip(names, cPickle.loads(data)))
    ```

    After:

    ```python
    import pickle

    pairs = dict(zip(names, pickle.loads(data)))
    ```
    """
    table = RENAMED_MODULES | _MEMBERS
    buffers = [call for call, _ in library_calls(module, _BUFFERS) if not _has_fallback(module, call.func)]
    binary = [call for call in buffers if _holds_bytes(module, call)]
    if binary and binary != buffers:
        for call in binary:
            fix = Fix.safe(rename_use(module, call.func, "io.BytesIO"))
            yield Diagnostic(call, "A `StringIO` that holds bytes is `io.BytesIO` in Python 3.", fix)
        return
    for node, old, new, edits in renamings(module, table | dict.fromkeys(_BUFFERS if binary else (), "io.BytesIO")):
        if not _has_fallback(module, node) and _is_standard(module, old):
            if old == "fractions.gcd" and _needs_old_gcd(module):
                yield Diagnostic(node, f"`{old}` is gone; `{new}` takes no float and gives no sign.", Fix.unsafe(edits))
            else:
                yield Diagnostic(node, f"`{old}` is `{new}` in Python 3.", Fix.safe(edits))
    yield from _dissolved_imports(module)
    yield from _lost_functions(module)
    for call, _ in library_calls(module, ["sys.setdefaultencoding"]):
        if isinstance(statement := module.parent(call), ast.Expr) and not handles_both(module, call, "AttributeError"):
            message = "Python 3 has no `sys.setdefaultencoding`, and needs none."
            yield Diagnostic(call, message, Fix.safe(remove_statements(module, statement)))


def _needs_old_gcd(module: Module) -> bool:
    operands = [operand for call, _ in library_calls(module, ["fractions.gcd"]) for operand in call.args]
    is_signed = any(isinstance(node, ast.USub) for operand in operands for node in ast.walk(operand))
    return is_signed or any((dtype := values_of(module, operand).dtype) and dtype.is_floating for operand in operands)


def _lost_functions(module: Module) -> Iterator[Diagnostic]:
    for use, name in library_uses(module, _LOST):
        if _has_fallback(module, use):
            continue
        is_same = name == "inspect.getargspec" and _reads_shared_field(module, module.call_of(use))
        fix = Fix.safe(rename_use(module, use, "inspect.getfullargspec")) if is_same else MANUAL
        yield Diagnostic(use, f"`{name}` was removed; use {_LOST[name]}.", fix)
    for alias, name, edits in stale_imports(module, _LOST):
        if not _has_fallback(module, alias):
            yield Diagnostic(alias, f"`{name}` was removed; drop its import.", Fix.safe(edits))


def _reads_shared_field(module: Module, call: ast.Call | None) -> bool:
    if not call:
        return False
    position = integer(getattr(module.parent(call), "slice", None))
    return position in range(4) or module.attribute_of(call) in ("args", "varargs", "defaults")


def _has_fallback(module: Module, node: ast.AST) -> bool:
    """Whether the import or use is guarded, or a use relies on a lost module whose import is."""
    if isinstance(node, ast.alias):
        return handles_both(module, node, "ImportError")
    names = [part for part in walk(node) if isinstance(part, ast.Name)]
    binders = [binding.node for name in names for binding in visible_bindings(module, name.id, name)]
    imports = [binding for binding in binders if isinstance(binding, ast.alias)]
    return handles_both(module, node, "AttributeError") or any(
        _has_fallback(module, statement) for statement in imports
    )


def _is_standard(module: Module, old: str) -> bool:
    """A module called `commands` or `thread` may be anybody's."""
    return old.partition(".")[0] not in PLAIN_MODULES or shows_python2(module)


def _holds_bytes(module: Module, call: ast.Call) -> bool:
    if any(last_name(node) in _BINARY_SOURCES for passed in call.args for node in walk(passed)):
        return True
    users = [(where, user) for where, node in destinations(Site(module, call)) if (user := where.call_taking(node))]
    return any(last_name(user.func) in _BINARY_USERS or _is_pickling(where, user) for where, user in users)


def _is_pickling(module: Module, call: ast.Call) -> bool:
    owner = qualified_name(module, call.func.value) if isinstance(call.func, ast.Attribute) else None
    return owner in ("pickle", "cPickle", "torch", "numpy") and last_name(call.func) in ("load", "dump")


def _dissolved_imports(module: Module) -> Iterator[Diagnostic]:
    """The import of a module such as `urllib2` goes once its uses have."""
    for alias in module.nodes(ast.alias):
        statement = module.parent(alias)
        name = statement.module if isinstance(statement, ast.ImportFrom) and not statement.level else alias.name
        if name not in DISSOLVED_MODULES or (isinstance(statement, ast.ImportFrom) and statement.level):
            continue
        if not is_lost_import(module, alias, name) or not _is_standard(module, name):
            continue
        if isinstance(statement, ast.Import) and not uses_after(module, alias) and not is_reexported(module, alias):
            yield Diagnostic(alias, f"Python 3 has no module `{name}`.", Fix.safe(remove_import(module, alias)))
        elif f"{name}.{alias.name}" not in _MEMBERS or isinstance(statement, ast.Import):
            yield Diagnostic(alias, f"Python 3 has no module `{name}`; import what is used from its new place.")
