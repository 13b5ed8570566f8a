"""Times a training loop with one Function, plain and under `gradfix gradcheck`. Needs torch.

    python benchmarks/gradcheck_overhead.py [SCRIPT...]

Without scripts, the Function gets a hundred elements, and then a million. Exits 1 if a check adds a second or more.
Each script times itself, so starting Python and importing torch do not count.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

LIMIT = 1.0
TIMER = """
import resource, runpy, sys, time, torch._dynamo
start = time.perf_counter()
runpy.run_path(sys.argv[1], run_name="__main__")
print("measured", time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000)
"""
SCRIPT = """
import torch

class Softsign(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x / (1 + x.abs())

    @staticmethod
    def backward(ctx, grad):
        return grad / (1 + ctx.saved_tensors[0].abs()).square()

x = torch.randn({elements}, requires_grad=True)
for step in range(3):
    Softsign.apply(x).square().sum().backward()
"""


def measured(folder, script, *launcher):
    command = [sys.executable, *launcher, "timer.py", script]
    output = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout
    return [float(word) for word in output.split("measured ")[1].split()[:2]]


def main():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "timer.py").write_text(TIMER)
        scripts = [Path(name).resolve() for name in sys.argv[1:]]
        for elements in () if scripts else (100, 1_000_000):
            scripts.append(Path(folder, f"{elements}_elements.py"))
            scripts[-1].write_text(SCRIPT.format(elements=elements))
        added = []
        for script in scripts:
            plain, checked = measured(folder, script), measured(folder, script, "-m", "gradfix", "gradcheck", "--")
            added.append(checked[0] - plain[0])
            print(f"{script.name}: {added[-1]:.2f} s more; peak {checked[1]:.0f} against {plain[1]:.0f} MB")
    return int(max(added) >= LIMIT)


if __name__ == "__main__":
    sys.exit(main())
