"""Times a small convolutional network's training loop, plain and under `gradfix trace`. Needs torch.

    python benchmarks/trace_overhead.py [--rounds N]

Exits 1 if tracing takes more than 1.5 times as long. The loop times itself, first steps included, start-up left out.
Times are CPU seconds on one thread, so that other work on the machine does not count.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time

LIMIT = 1.5
STEPS = 200
BATCH = 32


def train():
    import torch
    from torch import nn

    class Binarize(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.save_for_backward(x)
            return x.sign()

        @staticmethod
        def backward(ctx, grad):
            (x,) = ctx.saved_tensors
            return grad * (x.abs() <= 1)

    class Activation(nn.Module):
        def forward(self, x):
            return Binarize.apply(x)

    torch.set_num_threads(1)
    torch.manual_seed(0)
    net = nn.Sequential(
        *(nn.Conv2d(1, 8, 3), Activation(), nn.AvgPool2d(2)),
        *(nn.Conv2d(8, 16, 3), Activation(), nn.AvgPool2d(2)),
        *(nn.Flatten(), nn.Linear(400, 32), Activation(), nn.Linear(32, 10)),
    )
    optimizer = torch.optim.SGD(net.parameters(), lr=0.01)
    images, labels = torch.randn(BATCH, 1, 28, 28), torch.randint(10, (BATCH,))
    start = time.process_time()
    for _ in range(STEPS):
        optimizer.zero_grad()
        nn.functional.cross_entropy(net(images), labels).backward()
        optimizer.step()
    print(time.process_time() - start)


def seconds(*launcher):
    """The time of the loop, and of the whole command."""
    start = sum(os.times()[2:4])
    command = [sys.executable, *launcher, __file__, "--train"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return float(output.splitlines()[0]), sum(os.times()[2:4]) - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--train", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.train:
        train()
        return 0
    rounds = [(seconds(), seconds("-m", "gradfix", "trace", "--")) for _ in range(options.rounds)]
    ratios = []
    for part, name in enumerate((f"loop of {STEPS} steps", "whole command")):
        plain, traced = (statistics.median(each[side][part] for each in rounds) for side in (0, 1))
        ratios.append(traced / plain)
        print(f"{name}: plain {plain:.2f} s, traced {traced:.2f} s, ratio {ratios[-1]:.2f} (median of {len(rounds)})")
    return int(ratios[0] > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
