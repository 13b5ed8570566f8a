"""The value analysis, on source text and against what PyTorch really returns."""

import textwrap

import pytest
from support import module_of

from gradfix.analysis.values import Dtype, Kind, elements_are_proved, rank_is_proved, tables, values_of

IMPORTS = "import numpy as np\nimport torch\nimport torch.nn as nn\nimport torch.nn.functional as F\n"
OPERANDS = """
x = torch.ones(2, 2)
i = torch.ones(2, 2).long()
m = x > 0
b = m.byte()
v = torch.ones(2)
s = x.sum()
t = torch.zeros(2).long()
"""


def described(module):
    """The possibilities for the argument of `probe(...)`, each as `kind dtype rank`."""
    values = values_of(module, module.calls("probe")[0].args[0])
    parts = [(each.kind.name, each.dtype and each.dtype.name, each.rank) for each in values.each]
    return " | ".join(sorted(" ".join(str(part).lower() for part in each if part is not None) for each in parts))


SOURCES = {
    "reassignment": ("x = 1\nx = torch.ones(2)\nprobe(x)", "tensor float 1"),
    "branches": ("x = 1\nif flag:\n  x = 'a'\nprobe(x)", "number integer | string"),
    "accumulator": ("n = 0\nfor a in z:\n  n += torch.ones(2).sum()\nprobe(n)", "number integer | tensor float 0"),
    "in place keeps the rank": ("n = torch.ones(1)\nn += torch.ones(2).sum()\nprobe(n)", "tensor float 1"),
    "unpacking": ("_, i = torch.ones(2, 3).max(1)\nprobe(i)", "tensor integer 1"),
    "enumerate": ("for n, row in enumerate(torch.ones(2, 3)):\n  probe(row)", "tensor float 1"),
    "appended": ("xs = []\nxs.append(torch.ones(2))\nprobe(xs[0])", "tensor float 1"),
    "dictionary": ("d = {'a': 1, 'b': 2.0}\nprobe(d['b'])", "number float"),
    "changed dictionary": ("d = {'a': 1}\nd[key] = other\nprobe(d['a'])", "unknown"),
    "reshaped in place": ("x = torch.ones(2)\nx.unsqueeze_(0)\nprobe(x)", "tensor float"),
    "extended": ("xs = [1]\nxs.extend([2.0])\nprobe(xs[i])", "number float | number integer"),
    "line of text": ("with open(p) as f:\n  for line in f:\n    probe(line.split()[0])", "string"),
    "line of bytes": ("with open(p, 'rb') as f:\n  probe(f.readline())", "unknown"),
    "f-string": ("probe(f'{x}')", "string"),
    "rest of an unpacking": ("a, *b = z\nprobe(b)", "sequence"),
    "zip": ("for a, b in zip(z, [1.0]):\n  probe(b)", "number float"),
    "values of a dictionary": ("for a in {'a': 1}.values():\n  probe(a)", "number integer"),
    "optional": ("def f(x: Optional[int]):\n  probe(x)", "none | number"),
    "declared result": ("def f() -> str:\n  return z\nprobe(f())", "string"),
    "property": ("class C:\n  @property\n  def n(self):\n    return 1\nprobe(C().n)", "number integer"),
    "named indices": ("probe(torch.ones(2, 3).max(1).indices)", "tensor integer 1"),
    "sum of booleans": ("probe(True + True)", "number integer"),
    "shape of an array": ("probe(np.zeros(2).shape[0])", "number integer"),
    "flattened array": ("probe(np.zeros((2, 2)).ravel())", "array double 1"),
    "integer array times a float": ("probe(np.arange(2) * 0.5)", "array double 1"),
    "recurrent layer": ("out, _ = nn.LSTM(2, 2)(torch.ones(1, 1, 2))\nprobe(out)", "tensor 3"),
    "switch": ("p.add_argument('--fast', action='store_true')\nprobe(p.parse_args().fast)", "number bool"),
    "tangled": (
        "x = 1\n" + "if c(x):\n  x = 2.0\n" * 101 + "probe(x)\nx = ''",
        "number float | number integer | string",
    ),
    "no caller": ("def f(x):\n  probe(x)", "unknown"),
    "default and no caller": ("def f(x=1):\n  probe(x)", "number integer | unknown"),
    "callers": ("def f(x=1):\n  probe(x)\nf()\nf(x=2.0)", "number float | number integer"),
    "hidden argument": ("def f(x):\n  probe(x)\nf(*rest)", "unknown"),
    "annotation": ("def f(x: torch.Tensor | None):\n  probe(x)", "none | tensor"),
    "returned pair": ("def f():\n  return 1, np.zeros(2)\na, b = f()\nprobe(b)", "array double 1"),
    "recursion": ("def f(n):\n  return f(n) + 1 if n else 0\nprobe(f(z))", "number integer"),
    "decorated": ("@wrap\ndef f():\n  return 1\nprobe(f())", "unknown"),
    "generator": ("def f():\n  yield 1\n  return 2\nprobe(f())", "other"),
    "tensor method": ("def f(x):\n  x.unsqueeze(0)\n  probe(x)", "tensor"),
    "tested first": ("def f(x):\n  if torch.is_tensor(x):\n    x.unsqueeze(0)\n  probe(x)", "unknown"),
    "data frame": ("import pandas\ndef f(x):\n  probe(x.eq(0))", "unknown"),
    "frame from a caller": ("from pandas import read_csv\nprobe(read_csv(p)['a'].clamp(0) > 0)", "unknown"),
    "annotated number": ("def f(n: int):\n  probe(n)", "number"),
    "negative power": ("probe(2 ** -len(z))", "number"),
    "set again by a call": (
        "class C:\n def g(self):\n  self.x = 0.5\n def f(self):\n  self.x = 1\n  y = self.g()\n  probe(self.x)",
        "number float | number integer",
    ),
    "loss module": ("c = nn.MSELoss(size_average=False).cuda()\nprobe(c(a, b))", "tensor 0"),
    "unreduced": ("probe(nn.NLLLoss(None, True, -100, False)(a, b))", "tensor"),
    "unknown flag": ("probe(F.l1_loss(a, b, reduction=how))", "tensor"),
    "loss as an argument": ("def f(c):\n  probe(c(a, b))\nf(F.nll_loss)\nf(nn.L1Loss())", "tensor 0"),
    "wrapper": ("from torch.autograd import Variable\nprobe(Variable(torch.LongTensor([[1]])))", "tensor integer 2"),
    "option": (
        "p.add_argument('--drop-rate', type=float, default=0.5)\ndef f(args):\n  probe(args.drop_rate)",
        "number float",
    ),
    "module": (
        """
        class Net(nn.Module):
            def __init__(self):
                self.head = nn.Sequential(nn.Linear(2, 2), nn.ReLU())
            def forward(self, x):
                return self.head(x.view(-1, 2))
        def run(model):
            probe(model(data))
        run(Net().cuda())
        """,
        "tensor 2",
    ),
    "attribute": (
        """
        class Meter:
            def __init__(self):
                self.total = 0
            def add(self):
                self.total += 0.5
        probe(Meter().total)
        """,
        "number float | number integer",
    ),
    "saved tensor": (
        """
        class Gate(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x):
                ctx.save_for_backward(x, torch.gt(x, 0))
            @staticmethod
            def backward(ctx, grad):
                x, mask = ctx.saved_tensors
                probe(mask)
        """,
        "tensor bool",
    ),
    "context": (
        """
        class Gate(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x):
                ctx.count = len(x)
            @staticmethod
            def backward(ctx, grad):
                probe((grad, ctx.count)[1])
        """,
        "number integer",
    ),
}


@pytest.mark.parametrize(("source", "expected"), SOURCES.values(), ids=SOURCES)
def test_values_are_followed(source, expected):
    assert described(module_of(IMPORTS + textwrap.dedent(source))) == expected


def test_values_cross_files(project):
    project.write("import torch\nSCALE = 2\ndef mask(x):\n    return torch.gt(x, 0)\n", "masks.py")
    project.write("import masks\nfrom masks import mask\nprobe(mask(x) * masks.SCALE)\n")
    assert described(project.module()) == "tensor integer"


def test_backward_without_a_gradient_shows_one_element():
    module = module_of("a, b = f()\na.backward()\nb.backward(a)\nprobe(a, b)")
    first, second = (values_of(module, each) for each in module.calls("probe")[0].args)
    assert first.certainly(Kind.TENSOR) and all(each.has_one_element for each in first.each)
    assert not any(each.has_one_element for each in second.each)


def test_a_rank_that_grows_in_a_loop_is_not_settled():
    module = module_of("import torch\nx = torch.ones(1)\nwhile flag:\n    x = x.unsqueeze(0)\nprobe(x)")
    values = values_of(module, module.calls("probe")[0].args[0])
    assert values.rank is None and values.seen_as(Kind.UNKNOWN)


def test_a_long_chain_is_followed_from_either_end():
    source = "x0 = 1\n" + "".join(f"x{n + 1} = x{n}\n" for n in range(3000))
    for order in (range(3001), reversed(range(3001))):
        module = module_of(source)
        assert all(values_of(module, module.names(f"x{n}")[0]).dtype is Dtype.INTEGER for n in order)


@pytest.mark.parametrize(
    ("source", "is_proved"),
    [
        ("probe(torch.arange(4))", True),
        ("def f(args):\n  probe(torch.arange(args.n))\np.add_argument('--n', type=int)", False),
        ("def f(args):\n  probe(torch.zeros(args.n).long())\np.add_argument('--n', type=int)", True),
        ("class C:\n  n = 3\nc = C()\nprobe(torch.arange(c.n))", True),
        ("class C:\n  n = 3\nc = C()\nc.n = 2.5\nprobe(torch.arange(c.n))", False),
        ("class C:\n  n = 3\nc = C()\nvars(c).update(more)\nprobe(torch.arange(c.n))", False),
        ("class C:\n  n = 3\nc = C()\nsetattr(c, 'other', 2.5)\nprobe(torch.arange(c.n))", True),
        ("def halve(xs):\n  xs[0] /= 2\nxs = [1]\nhalve(xs)\nprobe(torch.tensor(xs))", False),
        ("x = torch.arange(4)\nx.data = x.data.float()\nprobe(x)", False),
        ("probe(torch.arange(4).to(device))", False),
        ("device = torch.device('cpu')\nprobe(torch.arange(4).to(device))", True),
    ],
)
def test_an_element_type_is_proved_only_if_nothing_may_overturn_it(source, is_proved):
    module = module_of(IMPORTS + source)
    tensor = module.calls("probe")[0].args[0]
    assert values_of(module, tensor).dtype is Dtype.INTEGER
    assert elements_are_proved(module, tensor) == is_proved


@pytest.mark.parametrize(("given", "is_proved"), [("x", False), ("x.view(1, 1, 3, 3)", True)])
def test_that_a_convolution_gets_a_batch_is_a_guess(given, is_proved):
    module = module_of(f"{IMPORTS}probe(nn.Conv2d(1, 1, 1)({given}))")
    tensor = module.calls("probe")[0].args[0]
    assert (values_of(module, tensor).rank, rank_is_proved(module, tensor)) == (4, is_proved)


EXPRESSIONS = """
    i / 2; i * 0.5; m * 2; m + m; m & b; 1 - b; i + s; s * i.double(); x.half() * s; m.sum(); b.sum(0); x @ x; x[0];
    x[0, 0]; x[:, None]; x[m]; x[t]; x[..., 0]; x.view(-1); x.view(1, 2, 2); x.view(x.size()); s.view(1).squeeze();
    x.unsqueeze(0); x.flatten(); x.max(1)[1]; x.max(x); torch.max(x); x.norm(2, 1); x.std(False); x.mean((0, 1));
    x.sum(1, True); x.topk(1)[1]; x.sort()[0]; m.nonzero(); x.chunk(2)[0]; x.unbind()[0]; x.type(torch.LongTensor);
    x.to(torch.uint8); x.to('cpu'); x.type_as(i); x.new_zeros(3); i.new(2, 3); torch.cat([x, x]); torch.stack([v, v]);
    torch.where(m, x, x); torch.tensor(1); torch.tensor([1, 2.0]); torch.Tensor(2, 3); torch.arange(3); torch.eye(2);
    torch.zeros((1, 2), dtype=torch.long); torch.randint(3, (2,)); torch.from_numpy(np.zeros(3)); i.div(2);
    i.div(2, rounding_mode='trunc'); x.gather(1, i); v.dot(v); x.mv(v); x.mm(x); x.masked_select(m); m.cumsum(0);
    nn.Linear(2, 3)(x); nn.Conv1d(1, 1, 1)(x.view(1, 1, 4)); nn.Embedding(2, 3)(t); x.kthvalue(1, 1)[0]; x.t();
    torch.arange(0, 3, step=0.5); torch.gt(v, 0, out=v.clone()); x.view(torch.int32); torch.tensor([2 ** -1])
"""


def table_expressions():
    """A call for each name in the tables that takes a plain matrix."""
    unary = tables.PRESERVING | tables.FLOATING | set(tables.CASTS) | set(tables.REDUCTIONS)
    yield from (f"{owner}.{name}()" for name in unary for owner in "xib")
    yield from (f"{owner}.{name}(1)" for name in tables.REDUCTIONS for owner in "xi")
    yield from (f"{namespace}.{name}(x)" for name in unary for namespace in ("torch", "F"))
    binary = tables.ARITHMETIC | tables.COMPARISONS | tables.DIVISIONS | set(tables.FIXED_RANK) | tables.SHAPED_AS
    yield from (f"{left}.{name}({right})" for name in binary for left in "xi" for right in ("x", "i", "v", "2"))
    yield from (f"torch.{name}(2, 2)" for name in (*tables.SIZED_FACTORIES, *tables.TENSOR_TYPES))


def disagreement(text, dtype, rank):
    module = module_of(f"{IMPORTS}{OPERANDS}probe({text})")
    actual = (Kind.TENSOR, tables.DTYPE_NAMES[dtype.removeprefix("torch.")], rank)
    for each in values_of(module, module.calls("probe")[0].args[0]).each:
        claimed = (None if each.kind is Kind.UNKNOWN else each.kind, each.dtype, each.rank)
        if any(claim not in (None, truth) for claim, truth in zip(claimed, actual, strict=True)):
            return text, claimed, actual
    return None


# Not every name is both a method and a function, or takes every type.
EVALUATE = """
import contextlib, json
found = {}
for text in texts:
    with contextlib.suppress(Exception):
        result = eval(text)
        found[text] = [str(result.dtype), result.dim()]
print(json.dumps(found))
"""


@pytest.mark.torch
def test_tables_agree_with_pytorch(project):
    written = [each.strip() for each in EXPRESSIONS.split(";")]
    results = project.write(f"{IMPORTS}{OPERANDS}texts = {[*written, *table_expressions()]}{EVALUATE}").run()
    assert len(results) > 400 and results.keys() >= set(written)
    wrong = [found for text, real in results.items() if (found := disagreement(text, *real))]
    assert not wrong, str(wrong)


@pytest.mark.torch
def test_loss_flags_are_where_the_tables_say(project):
    positions = {f"nn.{name}": each for name, each in tables.LOSS_MODULES.items() if name != "NLLLoss2d"}
    positions |= {f"F.{name}": each for name, each in tables.LOSS_FUNCTIONS.items()}
    listing = f"{{name: list(inspect.signature(eval(name)).parameters) for name in {list(positions)}}}"
    signatures = project.write(f"{IMPORTS}import inspect, json\nprint(json.dumps({listing}))").run()
    for name, (size_average, reduce) in positions.items():
        found = [signatures[name][each] for each in (size_average, reduce, reduce + 1)]
        assert found == ["size_average", "reduce", "reduction"], name
