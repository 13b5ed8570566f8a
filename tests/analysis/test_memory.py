"""What shares memory and what edits it, asked directly."""

import ast

import pytest
from support import module_of

from gradfix.analysis.limits import MOST_BINDINGS
from gradfix.analysis.memory import Alias, Birth, Link, layers_in, mutations, sources


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("y: Tensor = x\n  y += 1", [4]),
        ("(y := x).mul_(2)\n  y += 1", [3, 4]),
        ("y = np.array(x.numpy(), copy=False)\n  y += 1", [4]),
        ("y = x.numpy().astype(float, copy=False)\n  y += 1", [4]),
        ("y = x.numpy().astype(float)\n  y += 1", []),
        ("y = x[~mask]\n  y += 1", []),
    ],
)
def test_the_edits_of_a_parameter(body, lines):
    module = module_of(f"import numpy as np\ndef f(x):\n  {body}")
    assert [edit.node.lineno for edit in mutations(Alias(module, module.nodes(ast.arg)[0]))] == lines


def test_an_attribute_is_followed_into_a_method():
    module = module_of("""
        class C:
            def f(self, x):
                self.kept = x
                self.scale()
            def scale(self):
                self.kept *= 2
    """)
    edits = mutations(Alias(module, module.nodes(ast.arg)[1]))
    assert [(edit.node.lineno, edit.write.node.lineno) for edit in edits] == [(4, 6)]


@pytest.mark.parametrize(
    "source",
    [
        "Sequential(*([a] + [b]))",
        "layers = [a, b]\nSequential(*layers)",
        "layers = []\nlayers.append(a)\nlayers += [b]\nSequential(*layers)",
    ],
)
def test_the_layers_of_a_stack(source):
    module = module_of(source)
    assert list(map(module.source, layers_in(module, module.calls("Sequential")[0]))) == ["a", "b"]


def test_the_sources_of_a_chain_of_views_do_not_depend_on_earlier_questions():
    source = "def f(x, c):\n  x = x if c else x.detach() * 2\n" + "  x = x.view(-1)\n  x += 1\n  x = x.cpu()\n" * 3

    def answers(order):
        module = module_of(source)
        targets = [update.target for update in module.nodes(ast.AugAssign)]
        found = {target.lineno: sources(Alias(module, target)) for target in order(targets)}
        return {line: {(source.birth, source.link) for source in each} for line, each in found.items()}

    assert answers(list) == answers(reversed)
    assert answers(list)[10] == {(Birth.PARAMETER, Link.VIEW), (Birth.FRESH, Link.VIEW)}


def test_every_edit_of_a_tangled_variable_is_found():
    module = module_of("def f(x):\n" + "  if c():\n    x = x.view(-1)\n    x += 1\n" * (MOST_BINDINGS + 1))
    edits = mutations(Alias(module, module.nodes(ast.arg)[0]))
    assert {edit.node for edit in edits} == set(module.nodes(ast.AugAssign))
