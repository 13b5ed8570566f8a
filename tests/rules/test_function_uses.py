"""Less common ways to define, reach and call a Function. Every program must give `x` a gradient of 3."""

import textwrap

import pytest

HEAD = "import functools, importlib, json, torch\nfrom torch import nn\nfrom torch.autograd import Function\n"
TAIL = "x = torch.ones(1, requires_grad=True)\nrun(x).sum().backward()\nprint(x.grad.item())\n"
SCALE = """
    class Scale(Function):
        def __init__(self, k=1.0):
            self.k = k

        def forward(self, x):
            return x * 2

        def backward(self, grad):
            return grad * self.k
"""
STATELESS = """
    class Triple(Function):
        def forward(self, x):
            return x * 2

        def backward(self, grad):
            return grad * 3
"""
STATIC = """
    class Triple(Function):
        @staticmethod
        def forward(ctx, x):
            return x * 2

        @staticmethod
        def backward(ctx, grad):
            return grad * 3
"""
WITH_SETTING = """
    class Scale(Function):
        def __init__(self, k):
            self.k = k

        @staticmethod
        def forward(ctx, x, k=1.0):
            ctx.k = k
            return x * 2

        @staticmethod
        def backward(ctx, grad):
            return grad * ctx.k, None
"""
SAVES_NUMBERS = """
    class Scale(Function):
        @staticmethod
        def forward(ctx, x, k, n):
            ctx.save_for_backward(x, k, n)
            return x * 2

        @staticmethod
        def backward(ctx, grad):
            x, k, n = ctx.saved_tensors
            return grad * k * n, None, None
"""
SAVES_INPUT = """
    class Square(Function):
        def forward(self, x):
            self.x = x
            return x * 3

        def backward(self, grad):
            return grad * self.x * 1.5
"""

PROGRAMS = {
    "stateless_class_in_a_dict": (STATELESS, 'run = {"a": Triple, "b": nn.ReLU}["a"]()'),
    "static_class_in_a_dict": (STATIC, 'KINDS = {"a": Triple}\nrun = lambda x: KINDS["a"]()(x)'),
    "static_class_as_a_default": (STATIC, "def run(x, kind=Triple):\n    layer = kind()\n    return layer(x)"),
    "static_class_given_its_input": (STATIC, "def run(x):\n    return Triple(x)"),
    "apply_in_place_of_the_constructor": (SCALE, "def run(x):\n    return Scale.apply(3.0)(x)"),
    "setting_given_to_the_constructor": (WITH_SETTING, "def run(x):\n    return Scale(3.0)(x)"),
    "setting_given_to_a_stored_instance": (WITH_SETTING, "run = Scale(k=3.0)"),
    "constructor_holds_a_setting": (WITH_SETTING, "op = Scale(3.0)\nrun = lambda x: op.apply(x, op.k)"),
    "built_by_a_classmethod": (
        SCALE + "\n        @classmethod\n        def triple(cls):\n            return cls(3.0)\n",
        "run = lambda x: Scale.triple()(x)",
    ),
    "fetched_from_a_computed_module": (
        SCALE,
        "module = importlib.import_module(__name__)\nrun = getattr(module, 'scale'.title())(3.0)",
    ),
    "instance_fetched_by_getattr": (
        SCALE,
        """
        class Net(nn.Module):
            def __init__(self):
                super().__init__()
                self.op = Scale()

            def forward(self, x):
                return self.op(x)

        run = Net()
        getattr(run, "op").k = 3.0
        """,
    ),
    "input_changes_the_setting": (
        SCALE,
        """
        class Net(nn.Module):
            k = 3.0

            def step(self, x):
                self.k += 1
                return x

            def forward(self, x):
                return Scale(self.k)(self.step(x))

        run = Net()
        """,
    ),
    "global_rebound_after_construction": (
        SCALE.replace("self.k = k", "self.k = K"),
        "K = 3.0\nrun = Scale()\nK = 5.0",
    ),
    "nested_and_reached_through_self": (
        "    class Net(nn.Module):" + textwrap.indent(SCALE, "    "),
        """
        class Outer(Net):
            def forward(self, x):
                return self.Scale(3.0)(x)

        run = Outer()
        """,
    ),
    "nested_with_lasting_state": (
        "    class Ops:" + textwrap.indent(SCALE, "    "),
        "run = Ops.Scale()\nrun.k = 3.0",
    ),
    "forward_called_on_items_of_a_list": (
        SAVES_INPUT,
        """
        def run(x, layers=[Square(), nn.ReLU()]):
            for layer in layers:
                x = layer.forward(x)
            return x
        """,
    ),
    "driven_by_another_function": (
        SAVES_INPUT,
        """
        class Outer(Function):
            def __init__(self):
                self.inner = Square()

            def forward(self, x):
                return self.inner.forward(x)

            def backward(self, grad):
                return self.inner.backward(grad)

        run = lambda x: Outer()(x) + Square()(x)
        """,
    ),
    "instance_handed_to_a_helper": (
        SCALE.replace("return x * 2", "return keep(self, x)").replace("self.k\n", "self.k * self.saved_tensors[0]\n"),
        "def keep(op, x):\n    op.save_for_backward(x)\n    return x * 2\nrun = lambda x: Scale(3.0)(x)",
    ),
    "self_left_in_the_body": (
        SCALE.replace("def forward(self,", "@staticmethod\n        def forward(ctx,").replace(
            "def backward(self,", "@staticmethod\n        def backward(ctx,"
        ),
        "run = lambda x: Scale(3.0).apply(x)",
    ),
    "static_without_a_context": (
        SCALE.replace("def forward(self, ", "@staticmethod\n        def forward(").replace(
            "def backward(self, ", "@staticmethod\n        def backward("
        ),
        "run = lambda x: Scale(3.0)(x)",
    ),
    "both_self_and_ctx": (
        SCALE.replace("(self, x)", "(self, ctx, x)").replace("(self, grad)", "(self, ctx, grad)"),
        "run = lambda x: Scale(3.0).apply(x)",
    ),
    "missing_context_shown_by_the_call": (
        STATIC.replace("(ctx, x)", "(a, b)").replace("x * 2", "add(a, b)").replace("grad * 3", "grad, grad * 2"),
        "add = lambda a, b: a + b\nrun = lambda x: Triple.apply(x, x)",
    ),
    "context_used_like_a_tensor": (
        STATIC.replace("ctx", "state").replace(
            "return x * 2", "setattr(state, 'f', abs)\n            return state.f(x)"
        ),
        "run = lambda x: Triple.apply(x)",
    ),
    "number_bound_by_partial": (SAVES_NUMBERS, "run = functools.partial(Scale.apply, k=3.0, n=1)"),
    "numbers_passed_by_star": (
        SAVES_NUMBERS,
        "def op(*args):\n    return Scale.apply(*args)\nrun = lambda x: op(x, 3, 1)",
    ),
    "settings_of_an_inherited_layer": (
        SAVES_NUMBERS,
        """
        class Layer(nn.Linear):
            def forward(self, x):
                return Scale.apply(x, self.in_features, self.out_features)

        run = Layer(3, 1)
        """,
    ),
    "unknown_value_beside_a_number": (SAVES_NUMBERS, "run = lambda x: Scale.apply(x, 3.0, json.loads('1'))"),
}

NO_CONTEXT = STATIC.replace("forward(ctx, x)", "forward(x)")
SOUND = {
    "setup_context_in_a_subclass": (
        NO_CONTEXT,
        "class Full(Triple):\n    @staticmethod\n    def setup_context(ctx, inputs, output):\n        pass",
    ),
    "setup_context_assigned_later": (NO_CONTEXT, "Triple.setup_context = staticmethod(lambda *args: None)"),
    "decorator_takes_the_context": (NO_CONTEXT.replace("def forward", "@without_context\n        def forward"),),
    "module_is_the_first_base": (
        "class Both(nn.Module, Function):\n    def forward(self, x):\n        return x * 2\ny = Both()(x)",
    ),
}

NEEDED_CUTS = {
    "argument_made_a_leaf": "v = w.data\nv.requires_grad = True\nTriple.apply(v).sum().backward()",
    "result_made_a_leaf": "y = Triple.apply(w.data)\ny.requires_grad = True\ny.sum().backward()",
    "result_written_through_out": "y = Triple.apply(w.data)\ntorch.mul(y, 2, out=z)\n(y * z).sum().backward()",
    "gradient_set_by_hand": "(Triple.apply(w.data) * z).sum().backward()\nw.grad = torch.ones(1)",
}


def _source(*parts):
    return HEAD + "\n".join(textwrap.dedent(each) for each in parts) + "\n"


@pytest.mark.torch
@pytest.mark.parametrize("name", PROGRAMS)
def test_the_gradient_is_right(name, project):
    assert project.write(_source(*PROGRAMS[name], TAIL)).fix().run() == pytest.approx(3)


@pytest.mark.parametrize("name", SOUND)
def test_sound_code_has_no_finding(name, project):
    assert project.write(_source(*SOUND[name])).findings() == []


@pytest.mark.parametrize("cls", [STATELESS, STATIC], ids=["legacy", "static"])
def test_an_instance_in_a_sequential_is_reported(cls, project):
    project.write(_source(cls, "net = nn.Sequential(nn.ReLU(), Triple())"))
    assert [each["fix"] for each in project.findings()] == ["manual"]


def test_a_path_module_decides_which_file_is_imported(project):
    project.write(_source(SCALE), "tools/old/ops.py").write("def Scale(k):\n    return abs\n", "lib/ops.py")
    project.write("import sys\nsys.path.insert(0, 'lib')\n", "tools/_init_paths.py")
    project.write("import _init_paths\nfrom ops import Scale\ny = Scale(3)(x)\n", "tools/run.py")
    assert "Scale(3)(x)" in project.fix().read("tools/run.py")


def test_an_instance_that_must_be_a_node_of_the_graph_is_reported(project):
    project.write(_source(SCALE, "op = Scale()\ny = op(x)\nop.register_hook(print)"))
    assert [each["fix"] for each in project.findings()] == ["manual"]


@pytest.mark.parametrize("make", ["functools.partial(Scale, 3)()", "[Scale(3)].pop()"])
def test_a_class_that_is_handed_around_may_meet_a_test_for_function(make, project):
    use = f"import functools\nop = {make}\ny = op(x) if isinstance(op, Function) else x"
    assert "isinstance(op, (Function, _CallableFunction))" in project.write(_source(SCALE, use)).fix().read()


@pytest.mark.parametrize("name", NEEDED_CUTS)
def test_data_stays_where_the_cut_is_needed(name, project):
    project.write(_source(STATIC, "w = nn.Parameter(torch.ones(1))\nz = torch.ones(1)", NEEDED_CUTS[name]))
    assert [(each["code"], each["fix"]) for each in project.findings()] == [("GF106", "unsafe")]


@pytest.mark.parametrize(
    "elsewhere",
    ["layer.weight = other.weight", "sum(each.weight.norm() for each in nn.Sequential(layer)).backward()"],
    ids=["tied", "penalised"],
)
def test_data_stays_where_other_code_trains_the_parameter(elsewhere, project):
    layer = """
        class Layer(nn.Linear):
            def forward(self, x):
                return x @ Triple.apply(self.weight.data)

        layer, other = Layer(1, 1), nn.Linear(1, 1)
        layer(other(torch.ones(1))).backward()
    """
    assert [each["fix"] for each in project.write(_source(STATIC, layer)).findings()] == ["safe"]
    assert [each["fix"] for each in project.write(_source(STATIC, layer, elsewhere)).findings()] == ["unsafe"]


def test_data_stays_where_the_function_refuses_a_gradient(project):
    refusing = STATIC.replace("return grad", "assert not ctx.needs_input_grad[0]\n            return grad")
    project.write(_source(refusing, "w = nn.Parameter(torch.ones(1))\nTriple.apply(w.data).sum().backward()"))
    assert [(each["code"], each["fix"]) for each in project.findings()] == [("GF106", "unsafe")]
