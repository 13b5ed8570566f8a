"""Keeps `isinstance(x, Function)` true for a class that stops being a Function."""

import ast
from collections.abc import Sequence

from gradfix.analysis.functions import class_uses
from gradfix.analysis.names import FUNCTION_BASES, meanings, qualified_name
from gradfix.analysis.syntax import Module, Project, Site, last_name, walk
from gradfix.codemods.functions.legacy.common import Unfit, is_pure, require_editable
from gradfix.model import Edit
from gradfix.rewrite.code import Code, replace, string
from gradfix.rewrite.lists import set_elements
from gradfix.rewrite.statements import insert_before

TYPE_TESTS = ("isinstance", "issubclass")
# By this attribute a file that cannot name a class still knows it.
_MARKER = "is_autograd_function"


def function_tests(family: Sequence[Site]) -> list[Site]:
    """The tests for `Function` that one of these classes, or an instance, may meet."""
    uses = [class_uses(cls) for cls in family]
    escapes = any(use.escapes or any(instance.escapes for instance in use.instances) for use in uses)
    return _all_function_tests(family[0].project) if escapes else []


def _all_function_tests(project: Project) -> list[Site]:
    modules = project.modules_mentioning("Function", lambda text: any(test in text for test in TYPE_TESTS))
    return [
        Site(module, call)
        for module in modules
        for call in module.calls(*TYPE_TESTS)
        if len(call.args) == 2 and any(qualified_name(module, node) in FUNCTION_BASES for node in walk(call.args[1]))
    ]


def widen_tests(tests: Sequence[Site], root: Site, base: Code) -> list[Edit]:
    """Let the tests accept `root`, whose new base class is `base`."""
    edits = []
    for test in tests:
        require_editable(test)
        assert isinstance(test.node, ast.Call)
        if test.module is root.module and _sees_base(test, root):
            edits += _with_type(test.module, test.node, base)
        else:
            edits += _with_marker(test, test.node) + _mark(root)
    return edits


def _sees_base(test: Site, root: Site) -> bool:
    return bool(test.module.function_of(test.node)) or test.module.span(test.node) > root.module.span(root.node)


def _with_type(module: Module, test: ast.Call, base: Code) -> list[Edit]:
    types = test.args[1]
    if not isinstance(types, ast.Tuple):
        return replace(module, types, "({}, {})", types, base)
    is_there = any((last_name(element),) == base.parts and meanings(module, element) for element in types.elts)
    return [] if is_there else set_elements(module, types, [*types.elts, base])


def _with_marker(site: Site, test: ast.Call) -> list[Edit]:
    module, subject = site.module, test.args[0]
    if any(isinstance(node, ast.Constant) and node.value == _MARKER for node in walk(module.parent(test))):
        return []
    if not is_pure(subject):
        raise Unfit(f"it may meet the test for `Function` at {site.where}")
    return replace(module, test, "{} or hasattr({}, {})", test, module.source(subject), string(module, _MARKER, test))


def _mark(root: Site) -> list[Edit]:
    assert isinstance(root.node, ast.ClassDef)
    first = next((member for member in root.node.body if not isinstance(member, ast.Expr)), root.node.body[-1])
    return insert_before(root.module, first, f"{_MARKER} = True", "")
