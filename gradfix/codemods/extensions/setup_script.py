"""Lets `setup.py` build a ported extension."""

import ast
import re
from collections.abc import Iterator

from gradfix.analysis.age import imported_names
from gradfix.analysis.syntax import Module, keyword
from gradfix.codemods.extensions.port import build_scripts, way_to_port, with_port
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit
from gradfix.rewrite.code import rename, replace
from gradfix.rewrite.lists import set_elements
from gradfix.rewrite.statements import insert_before
from gradfix.source.discovery import PORT


@rule("GF295", "cffi-modules", triggers=["cffi_modules"])
def cffi_modules(module: Module) -> Iterator[Diagnostic]:
    """`setup.py` has cffi build an extension of `torch.utils.ffi`.

    After GF294 the build script no longer makes a cffi object, so the port builds the extension and adds it to the
    package. cffi leaves the requirements unless the project imports it. Modules that cffi itself defines are left
    alone, and a list of both kinds, or a call that has a `distclass` already, is only reported.

    Given `build.py`:

    ```python
    from torch_ffi_port import create_extension

    ffi = create_extension("nms._ext.nms", headers=["nms.h"], sources=["nms.c"], package=True)
    ```

    Before, in `setup.py`:

    ```python
    from setuptools import setup

    setup(name="nms", setup_requires=["cffi>=1.0.0"], cffi_modules=["build.py:ffi"])
    ```

    After:

    ```python
    from setuptools import setup

    import torch_ffi_port
    setup(name="nms", setup_requires=[], distclass=torch_ffi_port.distribution(["build.py:ffi"]))
    ```
    """
    for argument in module.nodes(ast.keyword):
        call = module.parent(argument)
        if argument.arg != "cffi_modules" or not isinstance(call, ast.Call):
            continue
        ported = {script.path.name for script in build_scripts(module.project)}
        named = set(re.findall(r"([\w.-]+\.py):\w", module.text))
        if not (named & ported if named else ported):
            continue
        message = f"cffi cannot build an extension of `torch.utils.ffi`; use `distclass={PORT}.distribution(...)`."
        if named - ported or keyword(call, "distclass"):
            yield Diagnostic(argument, message)
            continue
        statement = module.statement_of(call)
        edits = [] if PORT in imported_names(module).values() else _import_port(module, statement)
        edits += rename(module, argument, "distclass") + _without_cffi(module, call)
        edits += replace(module, argument.value, f"{PORT}.distribution({{}})", argument.value)
        yield Diagnostic(argument, message, with_port(module, edits))


def _import_port(module: Module, statement: ast.stmt) -> list[Edit]:
    return insert_before(module, statement, *way_to_port(module, statement), f"import {PORT}")


def _without_cffi(module: Module, call: ast.Call) -> list[Edit]:
    users = module.project.modules_mentioning("cffi")
    if any(name.partition(".")[0] == "cffi" for user in users for name in imported_names(user).values()):
        return []
    edits = []
    for argument in call.keywords:
        if argument.arg in ("setup_requires", "install_requires") and isinstance(listed := argument.value, ast.List):
            kept = [item for item in listed.elts if not re.match(r"""["']cffi(?![\w-])""", ast.unparse(item))]
            edits += set_elements(module, listed, kept) if kept != listed.elts else []
    return edits
