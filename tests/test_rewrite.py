import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import module_of

from gradfix.rewrite import code, imports, lists, statements
from gradfix.rewrite.alignment import realignments
from gradfix.rewrite.merge import conflict, flatten, keep_comments
from gradfix.source.lines import splice


def edited(module, edits):
    text = module.text
    for start, end, new in reversed(flatten(text, [*keep_comments(module, edits), *edits])):
        text = text[:start] + new + text[end:]
    return text


def unwrap(module, call):
    return code.replace(module, call, "{}", call.args[0])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("V(a + b).sum()", "(a + b).sum()"),
        ("c - V(a - b)", "c - (a - b)"),
        ("V(a * b) + c", "a * b + c"),
        ("V(-a) ** 2", "(-a) ** 2"),
        ("(V(a + b)).sum()", "(a + b).sum()"),
        ("x = V(a +\n  b)", "x = (a +\n  b)"),
        ("é = 'é' + V(a)", "é = 'é' + a"),
        ("x = V(  # why\n  a)", "# why\nx = a"),
    ],
)
def test_replace_keeps_the_meaning_and_the_comments(before, after):
    module = module_of(before)
    assert edited(module, unwrap(module, module.calls("V")[0])) == after + "\n"


def _combined(inner):
    binary = st.sampled_from(["+", "-", "*", "**", "|", "<", "and", "or", "@", "//"])
    forms = st.sampled_from(["-({})", "not ({})", "({}).x", "({})[0]", "V({})", "V({})", "f(*({}))", "lambda: ({})"])
    return st.builds("({}) {} ({})".format, inner, binary, inner) | st.builds(str.format, forms, inner)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.recursive(st.sampled_from(["a", "1", "a if b else c", "(a, b)"]), _combined, max_leaves=6))
def test_unwrapping_never_changes_the_tree_around_it(source):
    module = module_of(ast.unparse(ast.parse(f"x = V({source}) * 2")))
    for call in module.calls("V"):

        class Unwrap(ast.NodeTransformer):
            def visit_Call(self, node, call=call):
                is_it = (node.col_offset, node.end_col_offset) == (call.col_offset, call.end_col_offset)
                return node.args[0] if is_it else self.generic_visit(node)

        expected = Unwrap().visit(ast.parse(module.text))
        assert ast.dump(ast.parse(edited(module, unwrap(module, call)))) == ast.dump(expected)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("f(a, b)", "f(b, k=1)"),
        ("f(\n    a,  # first\n    b,\n)", "# first\nf(\n    b,\n    k=1,\n)"),
        ("f(a,\n  (b))", "f((b),\n  k=1)"),
        ("f(a)", "f(k=1)"),
    ],
)
def test_set_arguments_keeps_the_layout(before, after):
    module = module_of(before)
    call = module.calls("f")[0]
    assert (
        edited(module, lists.set_arguments(module, call, [*call.args[1:], lists.named(module, "k", "1")]))
        == after + "\n"
    )


def test_a_lone_generator_gets_parentheses_of_its_own():
    module = module_of("f(x for x in y)")
    assert edited(module, lists.add_arguments(module, module.calls("f")[0], "1")) == "f((x for x in y), 1)\n"


@pytest.mark.parametrize(
    ("before", "after"), [("a, b = t", "a, = t"), ("(a, b) = t", "(a,) = t"), ("[a, b] = t", "[a] = t")]
)
def test_one_element_stays_a_sequence(before, after):
    module = module_of(before)
    target = module.tree.body[0].targets[0]
    assert edited(module, lists.set_elements(module, target, target.elts[:1])) == after + "\n"


def test_set_parameters_moves_defaults_with_them():
    module = module_of("def f(self, x=(1), *rest): pass")
    function = module.tree.body[0]
    edits = lists.set_parameters(module, function, ["y", function.args.args[1], function.args.vararg])
    assert edited(module, edits) == "def f(y, x=(1), *rest): pass\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("if a:\n    f()  # why\n", "if a:\n    pass  # why\n"),
        ("if a:\n    f()  # why\n    g()\n", "if a:\n    # why\n    g()\n"),
        ("f(); g()\n", "g()\n"),
    ],
)
def test_remove_statements(before, after):
    module = module_of(before)
    assert edited(module, statements.remove_statements(module, module.statement_of(module.calls("f")[0]))) == after


def test_inserting_before_elif_opens_an_else():
    module = module_of("if a:\n  b\nelif c:\n  d\nelse:\n  e\n")
    edits = statements.insert_before(module, module.tree.body[0].orelse[0], "x = 1")
    assert edited(module, edits) == "if a:\n  b\nelse:\n  x = 1\n  if c:\n    d\n  else:\n    e\n"


def test_wrapping_leaves_strings_alone_and_brings_its_import():
    module = module_of('import os\n\ndef f():\n\tx = """a\n\tb"""\n\n\ty = 1\n')
    body = module.tree.body[1].body
    header = code.expression(module, "{}()", imports.spell(module, "torch.no_grad", body[0]))
    expected = 'import os\nimport torch\n\ndef f():\n\twith torch.no_grad():\n\t\tx = """a\n\tb"""\n\n\t\ty = 1\n'
    assert edited(module, statements.wrap_in_block(module, body, "with", header)) == expected


@pytest.mark.parametrize(
    ("header", "spelled"),
    [
        ("import torch as th", "th.nn.Linear"),
        ("import torch\nfrom torch import nn", "nn.Linear"),
        ("import torch.cuda", "torch.nn.Linear"),
    ],
)
def test_spell_uses_existing_imports(header, spelled):
    module = module_of(f"{header}\nx")
    found = imports.spell(module, "torch.nn.Linear", module.names("x")[0])
    assert (found.parts, found.needs) == ((spelled,), ())


def test_an_edit_nests_in_a_part_of_a_copy_but_not_in_all_of_it():
    module = module_of("V(V(a)); V(1 + V(b))")
    whole, its_operand, outer, part = (unwrap(module, call)[0] for call in module.calls("V"))
    assert conflict(whole, its_operand)
    assert not conflict(outer, part)
    assert edited(module, [outer, part]) == "V(V(a)); 1 + b\n"


def test_wrapping_keeps_what_libcst_would_alter():
    module = module_of("try:\n  a  # one\n# two\nexcept E :\n  b(1,\n    2)\n")
    expected = "with m:\n    try:\n      a  # one\n    # two\n    except E :\n      b(1,\n        2)\n"
    assert edited(module, statements.wrap_in_block(module, module.tree.body, "with", "m")) == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x = V(f(a,\n        b))", "x = f(a,\n      b)"),
        ("x = V(a +\n      b)", "x = (a +\n     b)"),
        ("g(V(a), f(b,\n          [c,\n           d]),\n  e)", "g(a, f(b,\n       [c,\n        d]),\n  e)"),
        ("x = V(\n    f(\n        a,\n    ))", "x = f(\n    a,\n)"),
        ("x = V(f(\n    a))", "x = f(\n    a)"),
        ("x = V(f('''(\n        a'''))", "x = f('''(\n        a''')"),
    ],
)
def test_continuation_lines_follow_their_bracket(before, after):
    module = module_of(before)
    replacements = flatten(module.text, unwrap(module, module.calls("V")[0]))
    new = splice(module.text, replacements)
    assert splice(new, realignments(module.text, replacements, new)) == after + "\n"
