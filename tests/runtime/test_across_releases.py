"""`verify --old-python` gives both releases the same weights, batches and random draws."""

import pytest
from runtime_support import OLD_PYTHON, PYTHON_2, commit, needs_old_torch, needs_python_2, report

pytestmark = pytest.mark.torch

OLD = [
    pytest.param(OLD_PYTHON, marks=needs_old_torch, id="1.1.0"),
    pytest.param(PYTHON_2, marks=needs_python_2, id="1.0.1"),
]
LEGACY = """
    import torch

    class Reverse(torch.autograd.Function):
        def forward(self, x):
            return x * 1.0

        def backward(self, grad):
            return grad * -1.0

    def reverse(x):
        return Reverse()(x)
"""
TRAIN = """
    import random
    import torch
    from torch import nn
    from torch.utils.data import DataLoader, TensorDataset
    from ops import reverse

    data = TensorDataset(torch.randn(24, 2, 5, 5), torch.randint(0, 3, (24,)).long())
    features = nn.Sequential(nn.Conv2d(2, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.Dropout2d(0.25))
    head = nn.Sequential(nn.Dropout(0.3), nn.Linear(36, 3))
    optimizer = torch.optim.Adam(list(features.parameters()) + list(head.parameters()), lr=1e-3)
    for epoch in range(2):
        for images, labels in DataLoader(data, batch_size=8, shuffle=True, num_workers=1):
            hidden = features(images + 0.1 * torch.randn_like(images)).view(8, -1)
            hidden = hidden[:, torch.randperm(36)] * torch.bernoulli(torch.rand(36)) * random.randint(1, 3)
            hidden = hidden + torch.multinomial(torch.rand(8, 5), 1).float() + torch.normal(torch.zeros(36), 0.1)
            optimizer.zero_grad()
            nn.functional.cross_entropy(head(reverse(hidden)), labels).backward()
            optimizer.step()
"""


@pytest.mark.parametrize("old", OLD)
def test_a_script_full_of_random_draws_is_equal(project, old):
    project.write(LEGACY, "ops.py").write(TRAIN)

    code, found = report("verify", "--old-python", old, "--", "main.py")

    assert (code, found["difference"], found["compared"]["steps"]) == (0, None, 6)
    assert any("PyTorch itself has changed: BatchNorm" in note and "Adam" in note for note in found["notes"])


@pytest.mark.parametrize("old", OLD)
def test_it_is_broken_once_its_gradient_is_one_percent_wrong(project, old):
    commit(project.write(LEGACY, "ops.py").write(TRAIN).root)
    project.fix()
    project.write(project.read("ops.py").replace("-1.0", "-1.01"), "ops.py")

    _, found = report("verify", "--base", "HEAD", "--old-python", old, "--", "main.py")

    assert (found["verdict"], found["difference"]["tensor"]) == ("broken", "gradient of input 1")


@needs_python_2
def test_a_scheduler_that_runs_ahead_is_put_down_to_pytorch(project):
    project.write("""
        import torch

        weight = torch.ones(1, requires_grad=True)
        optimizer = torch.optim.SGD([weight], lr=0.1)
        scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 2)
        for epoch in range(4):
            scheduler.step()
            (weight * weight).sum().backward()
            optimizer.step()
    """)

    _, found = report("verify", "--select", "GF1", "--old-python", PYTHON_2, "--", "main.py")

    assert (found["verdict"], found["difference"]["step"]) == ("broken", 3)
    assert any("was 0.1 before and 0.01 after" in note and "PyTorch itself" in note for note in found["notes"])
