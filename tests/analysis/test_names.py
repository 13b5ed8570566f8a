import ast

import pytest
from support import module_of

from gradfix.analysis.graph import arguments_for
from gradfix.analysis.names import meanings, qualified_name, references
from gradfix.analysis.syntax import Site, reaching


def probed(module):
    """The argument of the call `probe(...)`."""
    return module.calls("probe")[0].args[0]


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("x = 1\nx = 2\nprobe(x)", [2]),
        ("x = 1\nif c:\n  x = 2\nprobe(x)", [1, 3]),
        ("x = 1\nif c:\n  x = 2\n  raise E\nprobe(x)", [1]),
        ("x = 1\nwhile c:\n  probe(x)\n  x = 2", [1, 4]),
        ("x = 1\nfor i in c:\n  x = 2\n  break\nelse:\n  x = 3\nprobe(x)", [3, 6]),
        ("x = 1\ntry:\n  x = 2\n  x = 3\nexcept E:\n  probe(x)", [1, 3, 4]),
        ("x = 1\nx = 2\n[probe(x) for x in c]", [3]),
        ("x = 1\ndef f():\n  global x\n  x = 2\nprobe(x)", [1, 4]),
        ("x = 1\nclass C:\n  x = 2\n  def f(self):\n    probe(x)", [1]),
        ("def f(x):\n  x = probe(x)", [1]),
    ],
)
def test_bindings_that_reach_a_use(source, lines):
    module = module_of(source)
    assert sorted(each.node.lineno for each in reaching(module, probed(module))) == lines


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("import torch.nn.functional as F\nprobe(F.relu)", "torch.nn.functional.relu"),
        ("from torch.autograd.function import Function as Base\nprobe(Base)", "torch.autograd.Function"),
        ("from torch.autograd import *\nprobe(Variable)", "torch.autograd.Variable"),
        ("import torch\nag = torch.autograd\nprobe(ag.grad)", "torch.autograd.grad"),
        ("import torch\ndef f(torch):\n  probe(torch.ones)", None),
        ("probe(len)", "builtins.len"),
    ],
)
def test_qualified_names(source, name):
    module = module_of(source)
    assert qualified_name(module, probed(module)) == name


def test_the_nearest_of_two_modules_is_meant(project):
    for folder in ("mnist", "cifar"):
        project.write("class F: pass", f"{folder}/models/ops.py")
        project.write("from models.ops import F\nprobe(F)", f"{folder}/train.py")
    module = project.module("cifar/train.py")
    assert [each.module.path for each in meanings(module, probed(module))] == [project.root / "cifar/models/ops.py"]


def test_references_follow_renames_and_aliases(project):
    project.write("class F: pass", "lib/ops.py").write("from .ops import F as G\nH = G", "lib/__init__.py")
    project.write("from lib import *\nimport lib.ops\nH(1)\nlib.ops.F(2)\nclass F: pass\nF(3)")
    ops = project.module("lib/ops.py")
    assert sorted(each.node.lineno for each in references(Site(ops, ops.tree.body[0]))) == [3, 4]


def test_arguments_are_found_through_modules_and_functions():
    module = module_of("""
        import torch
        class Op(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x, scale=0): ...
        class Net(torch.nn.Module):
            def forward(self, scale):
                op = Op.apply
                return op(x, 1) + op(x)
        net = Net().cuda()
        net(2)
    """)
    found = [arguments_for(Site(module, each)) for each in module.nodes(ast.arg) if each.arg == "scale"]
    assert [sorted(site.node.value for site in sites) for sites in found] == [[0, 1], [2]]
