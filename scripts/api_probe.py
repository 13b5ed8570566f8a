"""The half of `measure_api.py` that runs inside each interpreter, from Python 3.6 on.

api_probe.py describe OUT LIBRARY...    write what the libraries offer
api_probe.py compare OUT DESCRIPTION    write what this interpreter's libraries no longer offer
"""

import __future__

import functools
import importlib
import inspect
import json
import os
import pkgutil
import re
import sys
import warnings

# These run programs when imported, need another platform or toolkit, or are of no use to other code.
UNWANTED = re.compile(
    r"(^|\.)(tests?|testing|conftest|setup|__\w+|f2py|backends\.(?!backend_agg|backend_pdf|cudnn|thnn)\w+|sphinxext"
    r"|antigravity|this|idlelib|turtle\w*|tkinter|lib2to3\.\w+|ensurepip|pydoc_data|encodings|site\w*|config-.*"
    r"|launch|for_onnx|ImageQt|ImageTk|ImageGrab|qt_\w+|ipy\w*|conv_template|numpy\.distutils\.\w+)($|\.)"
)
# Old PyTorch code leans on private names; other libraries' private names are left out.
OPEN_BOOKS = ("torch", "torchvision")
MISSING = object()


def is_wanted(path):
    parts = path.split(".")
    is_private = any(part.startswith("_") for part in parts)
    return not UNWANTED.search(path) and "__" not in path and (not is_private or parts[0] in OPEN_BOOKS)


@functools.lru_cache(maxsize=None)
def load(path):
    try:
        return importlib.import_module(path)
    except ImportError as error:
        # A module that only lacks an optional dependency is still there.
        return MISSING if (path + ".").startswith(f"{error.name}.") else None
    except Exception:
        return None


def member(owner, name):
    try:
        return getattr(owner, name)
    except (AttributeError, ImportError):
        return MISSING
    except Exception:
        return None


def modules_under(path):
    module = load(path) if is_wanted(path) else None
    if module is not None and module is not MISSING:
        yield path, module
        for found in pkgutil.iter_modules(getattr(module, "__path__", [])):
            yield from modules_under(path + "." + found[1])


def signature(function, is_method=False):
    """The names that go by position, those that go by keyword, the required ones, and which stars there are."""
    # Asking an old Cython function for its defaults can crash the interpreter.
    if "cython" in type(function).__name__ or not (inspect.isclass(function) or inspect.isroutine(function)):
        return None
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except Exception:
        return None
    if is_method and parameters and parameters[0].name in ("self", "axes"):
        del parameters[0]
    plain = [item for item in parameters if item.kind not in (item.VAR_POSITIONAL, item.VAR_KEYWORD)]
    return {
        "positions": [item.name for item in plain if item.kind != item.KEYWORD_ONLY],
        "keywords": [item.name for item in plain if item.kind != item.POSITIONAL_ONLY],
        "required": [item.name for item in plain if item.default is item.empty],
        "defaults": {item.name: repr(item.default) for item in plain},
        "*": any(item.kind == item.VAR_POSITIONAL for item in parameters),
        "**": any(item.kind == item.VAR_KEYWORD for item in parameters),
    }


def is_offered(path, module, name, value):
    """Whether the name is the module's to give, and not just something that it imported for itself."""
    if isinstance(value, __future__._Feature) or not is_wanted(path + "." + name):
        return False
    if "." not in path or name in getattr(module, "__all__", ()):
        return True
    home = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
    is_near = hasattr(module, "__path__") or path.startswith(OPEN_BOOKS)
    return not isinstance(home, str) or home == path or (is_near and home.split(".")[0] == path.split(".")[0])


def describe(libraries):
    """Each module's names, and for each module, class or function all the paths that lead to it."""
    modules, things, official = {}, {}, []
    for path, module in [found for library in libraries for found in modules_under(library)]:
        values = {name: member(module, name) for name in dir(module)}
        offered = {name: value for name, value in values.items() if is_offered(path, module, name, value)}
        modules[path] = sorted(offered)
        for name, value in offered.items():
            if callable(value) or inspect.ismodule(value) or isinstance(value, float):
                things.setdefault(id(value), (value, []))[1].append(path + "." + name)
            is_at_home = "{}.".format(getattr(value, "__module__", "")).startswith(path + ".")
            if is_at_home or name in getattr(module, "__all__", ()):
                official.append(path + "." + name)
    return {"modules": modules, "official": official, "things": [describe_thing(*thing) for thing in things.values()]}


def describe_thing(value, paths):
    if inspect.ismodule(value):
        return {"paths": paths, "module": value.__name__}
    members = {}
    for name in dir(value) if inspect.isclass(value) else ():
        if is_wanted(paths[0] + "." + name) and (name[0] != "_" or paths[0].startswith("torchvision")):
            found = member(value, name)
            members[name] = (signature(found, True) or {}) if inspect.isroutine(found) else None
    return {"paths": paths, "signature": signature(value), "members": members}


@functools.lru_cache(maxsize=None)
def resolve(path):
    """What the path gives in an import or as an attribute. None stands for something that cannot be looked into."""
    owner, _, name = path.rpartition(".")
    holders = [load(owner), resolve(owner)] if owner else []
    found = [member(holder, name) if holder is not None else None for holder in holders if holder is not MISSING]
    found = [value for value in found if value is not MISSING]
    return found[0] if found else load(path)


def refuses(function, keyword):
    """A decorator may accept a keyword that the signature has lost, so the call is tried."""
    if inspect.isfunction(function) and not hasattr(function, "__wrapped__"):
        return True
    try:
        function(**{keyword: MISSING})
    except Exception as error:
        return isinstance(error, TypeError) and f"'{keyword}'" in str(error)
    return False


def is_renamed(old, new, name, now):
    """Whether a position has a new name for the same thing, though the old name may live on as a keyword."""
    is_replaced = now and now not in old["defaults"] and name not in new["positions"]
    return is_replaced and (name in old["required"] or old["defaults"][name] == new["defaults"][now])


def signature_change(old, function, is_method=False):
    new = signature(function, is_method) if old and function is not None else None
    if not new or (new["*"] and not new["positions"]):
        return {}
    lost = [name for name in old["keywords"] if name not in new["keywords"] and not new["**"]]
    change = {"lost": [name for name in lost if refuses(function, name)], "renamed": {}}
    for index, name in enumerate(old["positions"]):
        now = new["positions"][index] if index < len(new["positions"]) else None
        is_required = name in old["required"] and now in new["required"]
        if now and now not in old["keywords"] and name not in new["keywords"] and (is_required or not new["**"]):
            # A required parameter that only changed its name still means the same to callers by position.
            if is_required and now in new["keywords"] and (new["**"] or name in change["lost"]):
                change["renamed"][name] = now
        elif now != name and not new["*"] and not is_renamed(old, new, name, now):
            change.update(moved=old["positions"][index:], kept=index, most=len(new["positions"]))
            break
    added = [name for name in new["required"] if name not in old["required"] and name in new["positions"]]
    if not old["*"]:
        places = [(new["positions"].index(name), name) for name in added]
        change["required"] = [place for place in places if place[0] >= len(old["required"])]
    return {key: value for key, value in change.items() if value not in ([], {})}


@functools.lru_cache(maxsize=None)
def source_of(cls):
    try:
        return inspect.getsource(inspect.getmodule(cls))
    except (OSError, TypeError):
        return ""


def class_change(cls, members):
    methods, attributes, signatures = [], [], {}
    for name, old in members.items():
        found = member(cls, name)
        if found is not MISSING:
            signatures[name] = signature_change(old, found, True)
        elif not any(re.search(rf"self\.{name}\b[^=\n]*=", source_of(base)) for base in cls.__mro__):
            (attributes if old is None else methods).append(name)
    return {
        "methods": methods,
        "attributes": [] if hasattr(cls, "__getattr__") else attributes,
        "signatures": {name: change for name, change in signatures.items() if change},
    }


def plainness(path):
    return "._" in path, path.count("."), not path.startswith("numpy"), len(path), path


def compare(description):
    modules = description["modules"]
    paths = set(modules).union(path + "." + name for path, names in modules.items() for name in names)
    gone = {path for path in sorted(paths) if resolve(path) is MISSING}
    moved, changed, official = {}, [], set(description["official"])
    for thing in description["things"]:
        left = sorted((path for path in thing["paths"] if path not in gone), key=plainness)
        if "module" in thing:
            is_there = thing["module"] not in gone and load(thing["module"]) not in (None, MISSING)
            left = [thing["module"]] if is_there else []
        for path in gone.intersection(thing["paths"]):
            # What was one object under two paths, with the same last name, is an exact replacement.
            same = [other for other in left if other in official and other.split(".")[-1] == path.split(".")[-1]]
            same = left if "module" in thing else same
            moved.update({path: same[0]} if same and "._" not in same[0] else {})
        value = resolve(left[0]) if left and "module" not in thing else None
        if value is not None and not inspect.ismodule(value):
            change = class_change(value, thing["members"]) if inspect.isclass(value) else {}
            change["call"] = signature_change(thing["signature"], value)
            change = {key: part for key, part in change.items() if part}
            changed += [dict(change, paths=[path for path in left if resolve(path) is value])] if change else []
    return {
        "gone": sorted(path for path in gone if path.rpartition(".")[0] not in gone),
        "moved": moved,
        "changed": changed,
    }


def standard_library():
    folder = os.path.dirname(os.__file__)
    found = pkgutil.iter_modules([folder, os.path.join(folder, "lib-dynload")])
    return sorted({module[1] for module in found}.union(sys.builtin_module_names))


def main(command, out, *arguments):
    warnings.simplefilter("ignore")
    if command == "describe":
        result = describe(arguments or standard_library())
    else:
        with open(arguments[0]) as description:
            result = compare(json.load(description))
    with open(out, "w") as file:
        json.dump(result, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
