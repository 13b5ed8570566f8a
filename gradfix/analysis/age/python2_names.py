"""The builtins and modules that only Python 2 has, and where a file relies on them."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age.python2_guards import handles_both
from gradfix.analysis.graph import follow
from gradfix.analysis.names import layout, meanings, star_imports, star_sources
from gradfix.analysis.syntax import Module, Site, called_name, visible_bindings, walk

DISTINCT_BUILTINS = ("xrange", "basestring", "unicode", "unichr", "raw_input", "execfile", "StandardError")
# Ordinary words: undefined, they may as well be a slip or come from a star import.
PLAIN_BUILTINS = ("long", "reduce", "reload", "intern", "cmp", "file", "apply", "buffer", "coerce")

RENAMED_MODULES = {
    "BaseHTTPServer": "http.server",
    "ConfigParser": "configparser",
    "Cookie": "http.cookies",
    "HTMLParser": "html.parser",
    "Queue": "queue",
    "SimpleHTTPServer": "http.server",
    "SocketServer": "socketserver",
    "Tkinter": "tkinter",
    "__builtin__": "builtins",
    "cPickle": "pickle",
    "commands": "subprocess",
    "cookielib": "http.cookiejar",
    "copy_reg": "copyreg",
    "htmlentitydefs": "html.entities",
    "httplib": "http.client",
    "thread": "_thread",
    "tkFileDialog": "tkinter.filedialog",
    "tkMessageBox": "tkinter.messagebox",
    "urlparse": "urllib.parse",
    "xmlrpclib": "xmlrpc.client",
}
# Their members went to several places.
DISSOLVED_MODULES = ("StringIO", "cStringIO", "urllib2", "UserDict", "UserList", "sets")
PLAIN_MODULES = ("commands", "thread", "sets")

_COMPATIBILITY_LIBRARIES = {"six", "past", "future", "builtins"}
_HAVE_LONG = {"numpy", "pylab", "matplotlib", "torch"}


def lost_builtins(module: Module, names: tuple[str, ...]) -> Iterator[ast.Name]:
    """The uses of these builtins that raise `NameError` today."""
    for node in module.names(*names):
        if not isinstance(node.ctx, ast.Load) or visible_bindings(module, node.id, node) or meanings(module, node):
            continue
        if node.id in PLAIN_BUILTINS and not _is_used_as_builtin(module, node):
            continue
        if not (handles_both(module, node, "NameError") or _may_be_supplied(module, node.id)):
            yield node


def _is_used_as_builtin(module: Module, node: ast.Name) -> bool:
    if node.id == "long" or module.call_of(node):
        return True
    call = module.enclosing(node, ast.Call)
    return bool(call and isinstance(call.func, ast.Name) and call.func.id == "isinstance" and call.args[0] is not node)


def _may_be_supplied(module: Module, name: str) -> bool:
    """Whether a star import from outside the project, or a patch of `builtins` or `globals()`, may define the name."""

    def passed_on(file: Site) -> list[Site]:
        sources = [source for star in star_imports(file.module) for source in star_sources(file.module, star)]
        return [Site(source, source.tree) for source in sources]

    stars = [
        (home, star) for home, _ in follow([Site(module, module.tree)], passed_on).steps for star in star_imports(home)
    ]
    foreign = {(star.module or "").partition(".")[0] for home, star in stars if not star_sources(home, star)}
    if foreign & _COMPATIBILITY_LIBRARIES or (foreign and name in ("apply", "buffer", "coerce")):
        return True
    if name == "long" and foreign & _HAVE_LONG:
        return True
    patchers = module.project.modules_mentioning(name, lambda text: "builtins" in text or "globals" in text)
    return any(_patches(patcher, name) for patcher in patchers)


def _patches(module: Module, name: str) -> bool:
    spaces = module.names("builtins", "__builtins__", "globals")
    parts = [part for space in spaces for part in walk(module.statement_of(space))]
    stored = [part.attr for part in parts if isinstance(part, ast.Attribute) and isinstance(part.ctx, ast.Store)]
    may_loop = any(called_name(module.call_taking(space)) == "setattr" for space in spaces)
    keys = [part.value for part in (module.nodes(ast.Constant) if may_loop else parts) if type(part) is ast.Constant]
    return name in (*stored, *keys, *(part.arg for part in parts if isinstance(part, ast.keyword)))


def is_lost_import(module: Module, statement: ast.AST, name: str) -> bool:
    """Whether importing the module `name` here raises `ImportError` today."""
    if name not in RENAMED_MODULES and name not in DISSOLVED_MODULES:
        return False
    return name not in layout(module.project).by_name and not handles_both(module, statement, "ImportError")


def absolute_imports(module: Module) -> Iterator[tuple[ast.Import | ast.ImportFrom, str]]:
    """Each module that the file imports without leading dots, with the statement."""
    yield from ((statement, alias.name) for statement in module.nodes(ast.Import) for alias in statement.names)
    yield from ((node, node.module) for node in module.nodes(ast.ImportFrom) if node.module and not node.level)
