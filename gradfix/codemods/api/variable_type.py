"""GF224: exact type tests against `Variable`."""

import ast
import re
from collections.abc import Iterator

from gradfix.analysis.age import age_of, is_old, is_younger_than
from gradfix.analysis.graph import destinations, origins
from gradfix.analysis.names import external_uses, qualified_name
from gradfix.analysis.syntax import Module, Site, integer, last_name, mentions_like, walk
from gradfix.analysis.values import Kind, imports_library, values_of
from gradfix.analysis.volatile import VARIABLE, truth, wrappers
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import replace, string
from gradfix.rewrite.imports import spell

_NEVER_MATCHES = "No tensor has the type `Variable` any more, so this never matches one"
_NO_REPAIR = f"{_NEVER_MATCHES}, and plain tensors cannot be told apart; test `requires_grad`."
_QUOTED = re.compile(r"Variable['\"]")
_OTHER_OWNERS = ("tensorflow", "keras", "chainer", "paddle", "theano")
_PARAMETERS = ("Parameter", "weight", "bias")


@rule("GF224", "variable-type-test", triggers=("Variable",))
def variable_type_test(module: Module) -> Iterator[Diagnostic]:
    """`type(x) == Variable` is never true.

    Since PyTorch 0.4 every tensor's type is `torch.Tensor`, so the branch that was meant for tensors is skipped
    without a word. The same goes for `is`, `!=`, `in` and `x.__class__`, and in old code for a test of the type's
    name.

    Before:

    ```python
    import torch
    from torch.autograd import Variable

    def repackage(hidden):
        if type(hidden) == Variable:
            return hidden.detach()
        return tuple(repackage(part) for part in hidden)
    ```

    After:

    ```python
    import torch
    from torch.autograd import Variable

    def repackage(hidden):
        if isinstance(hidden, torch.Tensor):
            return hidden.detach()
        return tuple(repackage(part) for part in hidden)
    ```

    A test that may meet a `Parameter` stays exact. One that decides whether to make a new leaf is reported.
    `isinstance(x, Variable)` is true for every tensor, and is left alone. The test runs today, so the fix is unsafe in
    code for 0.4 or later, and in code with no other sign of age, unless a tensor that fails it is taken apart by
    recursion, or refused. It is also unsafe if the branch takes `.data[0]` of a tensor whose rank is unknown.
    """
    for node, _ in external_uses(module, {VARIABLE}):
        parent = module.parent(node)
        if isinstance(parent, ast.Dict) and node in parent.keys and _is_keyed_by_type(module, parent):
            edits = replace(module, node, "{}", spell(module, "torch.Tensor", node))
            yield Diagnostic(node, f"{_NEVER_MATCHES}.", _graded(module, node, edits))
        group = parent if isinstance(parent, ast.Tuple | ast.List | ast.Set) else node
        test = module.parent(group)
        if not isinstance(test, ast.Compare):
            continue
        sides = [test.left, *test.comparators]
        subjects = [subject for side in sides if (subject := _type_of(module, side))]
        if not subjects and not any(_holds_a_type(module, side) for side in sides):
            continue
        if _guards_a_flagged_wrapper(module, test):
            yield Diagnostic(test, _NO_REPAIR)
            continue
        if subjects and len(sides) == 2 and group is node and not _may_meet_parameters(module, test, subjects[0]):
            edits = _as_isinstance(module, test, subjects[0])
        else:
            edits = replace(module, node, "{}", spell(module, "torch.Tensor", node))
        if subjects and _takes_first_item(module, test, subjects[0]):
            doubt = "its branch takes `.data[0]`, which needs `item()` if the tensor has no dimensions"
            yield Diagnostic(test, f"{_NEVER_MATCHES}; {doubt}.", Fix.unsafe(edits))
        else:
            yield Diagnostic(test, f"{_NEVER_MATCHES}.", _graded(module, node, edits))
    yield from _tests_by_name(module)


def _takes_first_item(module: Module, test: ast.Compare, subject: ast.expr) -> bool:
    """Whether the code that the fix wakes up has a `.data[0]` of a rank that GF201 cannot know."""
    choice = module.statement_of(test)
    reads = [module.parent(use) for use in mentions_like(module, subject) if module.attribute_of(use) == "data"]
    is_indexed = any(
        module.contains(choice, read) and integer(getattr(module.parent(read), "slice", None)) == 0 for read in reads
    )
    return is_indexed and values_of(module, subject).without(Kind.NUMBER, Kind.NONE).rank is None


def _graded(module: Module, variable: ast.AST, edits: list[Edit]) -> Fix:
    is_ported = is_younger_than(module, (0, 4)) or not is_old(module, clearly=True)
    is_safe = is_old(module) and (not is_ported or _fails_without_a_match(module, variable))
    return Fix.safe(edits) if is_safe else Fix.unsafe(edits)


def _fails_without_a_match(module: Module, variable: ast.AST) -> bool:
    function, statement = module.function_of(variable), module.statement_of(variable)
    named = [use for use in module.mentions(function.name) if module.contains(function, use)] if function else []
    is_recursive = any(Site(module, function) in origins(Site(module, use)) for use in named if function)
    closing = module.block_of(statement)[-1]
    return is_recursive or any(isinstance(node, ast.Raise | ast.Assert) for node in (*walk(statement), closing))


def _tests_by_name(module: Module) -> Iterator[Diagnostic]:
    """`type(x).__name__ == "Variable"` and `"Variable" in str(type(x))`."""
    if not _QUOTED.search(module.text) or any(imports_library(module, owner) for owner in _OTHER_OWNERS):
        return
    if any(cls.name == "Variable" for cls in module.nodes(ast.ClassDef)):
        return
    for name in (constant for constant in module.nodes(ast.Constant) if constant.value == "Variable"):
        parent = module.parent(name)
        test = module.parent(parent) if isinstance(parent, ast.Tuple | ast.List | ast.Set) else parent
        if not isinstance(test, ast.Compare) or not age_of(module):
            continue
        holder = module.parent(test) if isinstance(module.parent(test), ast.BoolOp) else test
        is_widened = any(isinstance(node, ast.Constant) and node.value == "Tensor" for node in walk(holder))
        if is_widened or not any(_names_a_type(module, side) for side in (test.left, *test.comparators)):
            continue
        if _guards_a_flagged_wrapper(module, test):
            yield Diagnostic(test, _NO_REPAIR)
        else:
            edits = replace(module, name, string(module, "Tensor", name))
            yield Diagnostic(test, f"{_NEVER_MATCHES}.", _graded(module, name, edits))


def _names_a_type(module: Module, node: ast.expr) -> bool:
    for where, origin in origins(Site(module, node)):
        match origin:
            case ast.Attribute(kind, "__name__") | ast.Call(ast.Name("str" | "repr"), [kind]):
                if _holds_a_type(where, kind):
                    return True
    return False


def _is_keyed_by_type(module: Module, table: ast.Dict) -> bool:
    """Whether the table is searched for a value's type, and has no entry for tensors."""
    if any(key and last_name(key) == "Tensor" for key in table.keys):
        return False
    statements = [where.statement_of(use) for where, use in destinations(Site(module, table)) if where is module]
    return any(isinstance(node, ast.expr) and _type_of(module, node) for part in statements for node in walk(part))


def _holds_a_type(module: Module, node: ast.expr) -> bool:
    return any(
        isinstance(origin, ast.expr) and _type_of(where, origin) for where, origin in origins(Site(module, node))
    )


def _type_of(module: Module, node: ast.expr) -> ast.expr | None:
    """`x`, for `type(x)` and `x.__class__`."""
    if isinstance(node, ast.Attribute) and node.attr == "__class__":
        return node.value
    if isinstance(node, ast.Call) and len(node.args) == 1 and qualified_name(module, node.func) == "builtins.type":
        return node.args[0]
    return None


def _may_meet_parameters(module: Module, test: ast.Compare, subject: ast.expr) -> bool:
    """A `Parameter` failed the exact test, and would pass `isinstance`."""
    scope = module.function_of(test) or module.tree
    if any(module.contains(scope, mention) for mention in module.mentions("Parameter", "parameters")):
        return True
    found = [origin for _, origin in origins(Site(module, subject), True)]
    return any(last_name(origin.func if isinstance(origin, ast.Call) else origin) in _PARAMETERS for origin in found)


def _guards_a_flagged_wrapper(module: Module, test: ast.Compare) -> bool:
    """`if type(x) != Variable: x = Variable(x, requires_grad=True)` told plain tensors from Variables."""
    branch = next((above for above in module.ancestors(test) if isinstance(above, ast.stmt | ast.IfExp)), None)
    if not isinstance(branch, ast.If | ast.IfExp):
        return False
    is_negative = isinstance(test.ops[0], ast.NotEq | ast.IsNot | ast.NotIn)
    is_negative ^= isinstance(module.parent(test), ast.UnaryOp)
    block = branch.body if is_negative else branch.orelse
    flagged = [wrapper.call for wrapper in wrappers(module).values() if truth(wrapper.requires_grad) is not False]
    return any(
        module.contains(statement, call)
        for statement in (block if isinstance(block, list) else [block])
        for call in flagged
    )


def _as_isinstance(module: Module, test: ast.Compare, subject: ast.expr) -> list[Edit]:
    negation = "not " if isinstance(test.ops[0], ast.NotEq | ast.IsNot) else ""
    return replace(module, test, negation + "isinstance({}, {})", subject, spell(module, "torch.Tensor", test))
