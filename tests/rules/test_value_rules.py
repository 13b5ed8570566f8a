"""Programs rewritten by the value-dependent rules give the numbers that the old PyTorch gave."""

import pytest
from support import assert_close

pytestmark = pytest.mark.torch


def test_masks_select_and_count_as_bytes_did(project):
    project.write("""
        import json

        import torch
        import torch.nn as nn


        class Attention(nn.Module):
            def __init__(self):
                super().__init__()
                self.register_buffer("future", torch.ones(3, 3).triu(1).byte())

            def forward(self, scores, words):
                padding = words.eq(0).unsqueeze(0).expand_as(scores)
                hidden = torch.gt(padding + self.future, 0)
                visible = ~self.future
                return scores.masked_fill(hidden, -9).softmax(1), scores.masked_select(visible), scores[1 - padding]


        class Window(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x):
                ctx.outside = x.abs() > 0.5
                return x.sign()

            @staticmethod
            def backward(ctx, grad):
                return grad * (1 - ctx.outside).type_as(grad)


        def overlap(a, b):
            return ((a + b) == 2).sum().item(), ((a - a * b) > 0).sum().item()


        x = torch.linspace(-1, 1, 9).view(3, 3).requires_grad_()
        outputs = Attention()(x, torch.tensor([3, 1, 0]))
        Window.apply(x).sum().backward()
        print(json.dumps([[each.tolist() for each in outputs], x.grad.tolist(), overlap(x > -0.6, x < 0.3)]))
    """)
    # From PyTorch 1.1.0.
    expected = [
        [
            [[0.99933, 0.000335238, 0.000335238], [0.437793, 0.562138, 6.93733e-05], [0.437809, 0.562158, 3.27708e-05]],
            [-1.0, -0.25, 0.0, 0.5, 0.75, 1.0],
            [-1.0, -0.75, -0.25, 0.0, 0.5, 0.75],
        ],
        [[0.0, 0.0, 1.0], [1.0, 1.0, 1.0], [1.0, 0.0, 0.0]],
        [4, 3],
    ]
    assert_close(project.fix().run(), expected)


def test_quotients_index_and_views_flatten(project):
    project.write("""
        import json

        import torch
        import torch.nn as nn


        class Decoder(nn.Module):
            def __init__(self, width):
                super().__init__()
                self.width = width
                self.rows = nn.Embedding.from_pretrained(torch.arange(4.0).view(4, 1))

            def forward(self, scores):
                _, best = torch.topk(scores.view(-1), 3)
                beams = best / self.width
                return self.rows(beams).view(-1), best - beams * self.width


        def shifted(table, steps):
            steps = steps - 3
            steps /= 2
            return table.index_select(0, steps + 2)


        scores = torch.arange(12.0).sin().view(4, 3)
        rows, columns = Decoder(3)(scores)
        flat = (scores.t() > 0).view(-1)
        results = [rows, columns, shifted(scores[:, 0], torch.arange(6)), flat.long()]
        print(json.dumps([each.tolist() for each in results]))
    """)
    # From PyTorch 1.1.0.
    expected = [
        [2.0, 0.0, 0.0],
        [2, 2, 1],
        [0.14112, 0.14112, -0.279415, -0.279415, -0.279415, 0.412118],
        [0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1, 0],
    ]
    assert_close(project.fix().run(), expected)


def test_a_pin_restores_the_old_defaults(project):
    project.write("torch==1.0.1\n", "requirements.txt")
    project.write("""
        import json

        import torch
        import torch.nn.functional as F

        image = torch.arange(9.0).view(1, 1, 3, 3)
        theta = torch.tensor([[[0.8, 0.1, 0.2], [0.0, 0.7, -0.1]]])
        warped = F.grid_sample(image, F.affine_grid(theta, image.size()))
        halves = (torch.arange(5) - 2) / 2
        votes = (image > 2) + (image > 5)
        unseen = ~torch.ByteTensor([1, 0, 0])
        holder = torch.zeros(1, requires_grad=True)
        holder.data.resize_(2).fill_(3)
        results = [warped.view(-1), halves, votes.float().sum(), unseen.sum(), holder]
        results.append(F.softmax(image.view(3, 1, 3))[0])
        print(json.dumps([each.tolist() for each in results]))
    """)
    # From PyTorch 1.0.1.
    expected = [
        [0.9, 1.7, 2.5, 3.1, 3.9, 4.7, 5.3, 6.1, 6.12],
        [-1, 0, 0, 0, 1],
        9.0,
        2,
        [3.0, 3.0],
        [[0.00235563, 0.00235563, 0.00235563]],
    ]
    assert_close(project.fix().run(), expected)


def test_a_bare_index_keeps_its_gradient(project):
    project.write("""
        import json

        import torch

        def penalty(weight):
            return weight.pow(2).sum()[0]

        weight = torch.tensor([1.0, -2.0], requires_grad=True)
        total = 0
        total += weight.mean()[0]
        terms = []
        terms.append(weight.sum()[0])
        (total + penalty(weight) + sum(terms)).backward()
        print(json.dumps({"grad": weight.grad.tolist(), "norm": weight.norm(1)[0]}))
    """)
    assert_close(project.fix().run(), {"grad": [3.5, -2.5], "norm": 3.0})


def test_code_for_0_1_keeps_dimensions_and_aligns_corners(project):
    project.write("""
        import json

        import torch
        import torch.nn.functional as F

        x = torch.Tensor([[1, 3], [2, 8]])
        shares = x / x.sum(1).expand_as(x)
        best = x.max(1)[1].squeeze(1)
        row = F.upsample(x.view(1, 1, 2, 2), size=(2, 5), mode="bilinear")[0, 0, 0]
        print(json.dumps([shares.tolist(), best.tolist(), row.tolist()]))
    """)
    expected = [[[0.25, 0.75], [0.2, 0.8]], [1, 1], [1.0, 1.5, 2.0, 2.5, 3.0]]
    assert_close(project.fix("--from-torch", "0.1").run(), expected)


def test_byte_masks_are_found_behind_loaders_and_records(project):
    project.write("""
        import collections
        import json

        import torch
        from torch.utils.data import DataLoader

        Step = collections.namedtuple("Step", "value keep")


        class Rows(torch.utils.data.Dataset):
            def __len__(self):
                return 2

            def __getitem__(self, i):
                return torch.tensor([1.0, 2.0]) + i, torch.ByteTensor([1, 0])


        log = [rows[~ends].tolist() for rows, ends in DataLoader(Rows(), batch_size=2)]
        batch = Step(*zip(*[Step(torch.tensor([3.0, 4.0]), torch.ByteTensor([0, 1]))]))
        value, keep = torch.cat(batch.value), torch.cat(batch.keep)
        done = torch.ByteTensor([1, 0])
        log += [value.masked_select(keep).tolist(), value.masked_fill(~keep, 9).tolist()]
        print(json.dumps([*log, (value * (~done).float()).tolist()]))
    """)
    assert project.fix().run() == [[2.0, 3.0], [4.0], [9.0, 4.0], [762.0, 1020.0]]
    assert project.fix("--unsafe-fixes").run()[-1] == [0.0, 4.0]


def test_inverted_pixels_keep_their_bits(project):
    project.write("""
        import json

        import torch

        image = torch.tensor([255, 255, 7], dtype=torch.uint8)
        canvas = torch.zeros(2, dtype=torch.uint8)
        canvas[0] = 200
        print(json.dumps([(~image).nonzero().tolist(), (~canvas).float().tolist()]))
    """)
    assert project.codes() == []
    assert project.run() == [[[2]], [55.0, 255.0]]


def test_masks_count_across_files_and_after_inversion(project):
    project.write(
        """
        def agree(a, b, needed=2):
            votes = a + b
            flat = votes.view(-1)
            return flat >= needed


        def change(a, b):
            return a - b


        def dropped(x, keep):
            return x * (1 - keep).float()
        """,
        "votes.py",
    ).write("""
        import json

        import torch
        from votes import agree, change, dropped

        x = torch.tensor([0.0, 1.0, 3.0])
        small = (1 - (x > 0)) + (1 - (x > 2))
        results = [agree(x > 0, x > 2), change(x > 0, x > 2), small, dropped(x, x > 2), dropped(x, x / 2)]
        print(json.dumps([each.float().tolist() for each in results]))
    """)
    assert project.fix().run() == [[0, 0, 1], [0, 1, 0], [2, 1, 0], [0, 1, 0], [0, 0.5, -1.5]]


def test_quotients_reach_every_kind_of_index(project):
    project.write("""
        import json

        import torch
        import torch.nn.functional as F

        table = torch.tensor([[1.0, 2.0], [3.0, 4.0]])
        flat = torch.arange(4)
        peak = table.argmax()
        cell = (peak / 2, peak % 2)
        log = [
            table[cell].item(),
            [table[row, column].item() for row, column in zip(flat / 2, flat % 2)],
            table.numpy()[(flat / 2).numpy(), 0].tolist(),
            torch.bincount(flat / 3).tolist(),
            table.narrow(0, peak / 2, 1).tolist(),
            F.cross_entropy(torch.zeros(4, 2), flat / 2).item(),
        ]
        print(json.dumps(log))
    """)
    assert_close(project.fix().run(), [4.0, [1.0, 2.0, 3.0, 4.0], [1.0, 1.0, 3.0, 3.0], [3, 1], [[3.0, 4.0]], 0.693147])


def test_scalars_are_told_by_products_and_by_a_changed_reduction(project):
    project.write("""
        import json

        import torch

        x = torch.tensor([1.0, 2.0])
        criterion = torch.nn.L1Loss()
        criterion.reduction = "none"
        rows = criterion(torch.eye(2), torch.zeros(2, 2))
        print(json.dumps([(x @ x).data[0], x.matmul(x).data[0], rows.data[0].tolist()]))
    """)
    assert project.fix().run() == [5.0, 5.0, [1.0, 0.0]]


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("return x.squeeze().data[0]", "GF201"),
        ("return getattr(x, 'loss_' + y).data[0]", "GF201"),
        ("y.append(x.data[0])", "GF201"),
        ("return x - torch.mean(x, 1).expand(x.size(0), x.size(1))", "GF208"),
    ],
)
def test_unsettled_ranks_are_reported(project, body, code):
    assert project.write(f"import torch\n\ndef run(x, y):\n    {body}\n").codes() == [code]


def test_softmax_keeps_its_choice_for_callers_out_of_sight(project):
    project.write("""
        import json

        import torch
        import torch.nn.functional as F


        def shared(x):
            return F.softmax(x * 2)


        def private(x):
            return F.softmax(x)


        class Head(torch.nn.Module):
            def forward(self, x):
                return F.softmax(x)


        cube = torch.arange(8.0).view(2, 2, 2)
        results = [shared(cube[0]), *map(shared, [cube]), Head()(cube[0]), torch.nn.Sequential(Head())(cube)]
        print(json.dumps([each.tolist() for each in (*results, private(cube[0]))]))
    """)
    before = project.run()
    assert project.fix().run() == before
    assert project.read().count("dim=1") == 1


def test_only_a_test_of_what_changed_guards_a_use(project):
    project.write("""
        import json

        import torch


        def number(value):
            return value.data[0] if torch.is_tensor(value) else value


        def first(value):
            return value.item() if value.dim() == 0 else value.data[0]


        def overlap(a, b):
            if a.dim() != 1:
                return None
            return ((a > 0) + (b > 0) == 2).sum()


        def inverse(mask):
            if isinstance(mask, torch.Tensor):
                return (1 - mask).tolist()
            return 1 - mask


        x = torch.tensor([0.0, 2.0])
        print(json.dumps([number(overlap(x, x)), number(3), first(x.sum()), inverse(x > 1)]))
    """)
    assert project.fix().run() == [1, 3, 2.0, [1, 0]]
    assert "else value.data[0]" in project.read()
    assert "return 1 - mask" in project.read()


def test_gradient_of_a_scalar_output_and_stored_entries_have_no_dimension(project):
    project.write("""
        import json

        import torch


        class Energy(torch.autograd.Function):
            def forward(self, x):
                self.save_for_backward(x)
                return x.pow(2).sum(), x * 3

            def backward(self, g, h):
                return g[0] * 2 * self.saved_tensors[0] + h[0]


        x = torch.tensor([1.0, 2.0], requires_grad=True)
        energy, scaled = Energy()(x)
        (energy + scaled[0]).backward()
        log = {}
        log["mean"] = x.mean()
        log["each"] = x
        print(json.dumps([x.grad.tolist(), log["mean"].data[0], log["each"].data[0].tolist()]))
    """)
    assert project.fix().run() == [[3.0, 5.0], 1.5, 1.0]


@pytest.mark.parametrize(
    ("body", "flags"),
    [
        ("return x.data.resize_(2).copy_(y)", []),
        ("d = x.data; d.resize_(2)\n    return x", ["--from-torch", "0.4"]),
    ],
)
def test_resizing_that_cannot_be_assigned_back_is_reported(project, body, flags):
    source = f"import torch\n\ndef load(x, y):\n    {body}\n\nload(torch.ones(1), torch.ones(2))\n"
    assert project.write(source).codes(*flags) == ["GF211"]


def test_counts_in_parts_and_folds_and_labels_of_floats(project):
    project.write("""
        import json
        import operator
        from functools import reduce

        import torch

        x = torch.tensor([1.0, 2.0, -1.0, 3.0])
        edge = x > 0
        edge[1:] += x[:-1] > 0
        majority = reduce(operator.add, [x > level for level in (0, 1, 2)]) >= 2
        loss = torch.nn.BCELoss()(torch.full((2,), 0.5), torch.full((2,), 1))
        print(json.dumps([(edge == 2).long().tolist(), majority.long().tolist(), loss.item()]))
    """)
    assert_close(project.fix().run(), [[0, 1, 0, 0], [0, 1, 0, 1], 0.693147])


@pytest.mark.parametrize(
    ("scheduler", "rates"),
    [
        ("StepLR(optimizer, 2)", [1, 1, 0.1, 0.1]),
        ("MultiStepLR(optimizer, [1, 3])", [1, 0.1, 0.1, 0.01]),
        ("LambdaLR(optimizer, lambda epoch: 1 / (epoch + 1))", [1, 0.5, 1 / 3, 0.25]),
        ("ExponentialLR(optimizer, 0.5)", [1, 0.5, 0.25, 0.125]),
        ("CosineAnnealingLR(optimizer, 4)", [1, 0.85355, 0.5, 0.14645]),
    ],
)
@pytest.mark.parametrize("skips", [False, True])
def test_a_schedule_keeps_its_rates(project, scheduler, rates, skips):
    project.write(f"""
        import json

        import torch

        optimizer = torch.optim.SGD([torch.ones(1, requires_grad=True)], 1.0)
        scheduler = torch.optim.lr_scheduler.{scheduler}
        rates = []
        for epoch in range(4):
            scheduler.step()
            optimizer.step()
            rates.append(float(scheduler.get_lr()[0]))
            {"if epoch: continue" if skips else "pass"}
        print(json.dumps(rates))
    """).fix("--from-torch", "1.0")
    # From PyTorch 1.0.1.
    assert_close(project.run(), [float(rate) for rate in rates])


def test_elements_are_numbers_again(project):
    project.write("""
        import json
        from collections import defaultdict

        import torch

        edges = torch.LongTensor([[0, 1], [0, 2], [1, 2]])
        neighbours = defaultdict(list)
        for i in range(len(edges)):
            source, target = edges[i]
            neighbours[source].append(target)
        order = torch.LongTensor([5, 6])
        order[0], order[1] = order[1], order[0]
        bias = torch.FloatTensor(edges.max() + 1).zero_()
        print(json.dumps([neighbours[0], list(order), len(bias), "%s" % order.sum()]))
    """)
    assert project.fix("--from-torch", "0.3").run() == [[1, 2], [6, 5], 3, "11"]


def test_trusted_files_load(project):
    project.write("""
        import json

        import numpy as np
        import torch

        torch.save({"model": torch.nn.Linear(2, 1), "best": np.mean([1.0, 2.0])}, "last.pt")
        np.save("words.npy", {"rain": 3})
        print(json.dumps([torch.load("last.pt")["best"], np.load("words.npy").item()]))
    """)
    assert project.fix().codes() == ["GF263", "GF264"]
    project.write("[tool.gradfix]\ntrust-checkpoints = true\n", "pyproject.toml")
    assert project.fix().run() == [1.5, {"rain": 3}]


@pytest.mark.parametrize(
    "source",
    [
        "def unreduce(c):\n  c.reduction = 'none'\nloss = torch.nn.L1Loss()\nunreduce(loss)\nloss(a, b).data[0]",
        "loss = torch.nn.L1Loss()\nsetattr(loss, key, value)\nloss(a, b).data[0]",
        "class A(torch.nn.L1Loss):\n  def f(self):\n    return self.size_average\nvars(A()).update(options)",
        "class A(torch.nn.L1Loss):\n def f(a, **k):\n  vars(a).update(k), a.size_average\nf(size_average=False)",
        "class L:\n  def __init__(self):\n    self.potrf, self.gesv = functions\nL().potrf(a)",
        "import pickle\nfrom storage import open\npickle.load(open(path))",
        "try:\n  (x.t() * 2).view(-1)\nexcept RuntimeError:\n  pass",
        "try:\n  x.masked_select(torch.ByteTensor([1]))\nexcept RuntimeError:\n  pass",
        "import random\ntry:\n  random.sample({1}, 1)\nexcept TypeError:\n  pass",
        "def f():\n  with suppress(StopIteration):\n    raise StopIteration\n  yield 1",
        "class W:\n  def __next__(self):\n    return 1\n  def next(self):\n    return [1]\niter(windows).next()",
    ],
)
def test_what_may_work_today_is_not_rewritten(project, source):
    before = project.write(f"import torch\n{source}\n").read()
    assert project.fix().read() == before
