"""Times `gradfix revive` on a script with 10,000 batches an epoch and three blockers behind them. Needs torch.

    python benchmarks/revive_time.py

Exits 1 if the script is not revived within a minute.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LIMIT = 60
# Each blocker depends on a value that comes through JSON or `getattr`, so the source cannot settle it.
SCRIPT = """
import json
import torch
from torch import nn
from torch.autograd import Variable
from torch.utils.data import DataLoader, TensorDataset

options = json.loads('{"reduce": "mean", "turn": "t"}')
data = TensorDataset(torch.randn(160000, 32), torch.rand(160000).mul(4).long())
model = nn.Sequential(nn.Linear(32, 64), nn.ReLU(), nn.Linear(64, 4))
optimizer = torch.optim.Adam(model.parameters())
for epoch in range(100):
    for step, (x, y) in enumerate(DataLoader(data, batch_size=16, shuffle=True)):
        loss = nn.functional.cross_entropy(model(Variable(x)), Variable(y))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if step % 5000 == 4999:
            print(getattr(loss, options["reduce"])().data[0])
    for x, y in DataLoader(data, batch_size=16):
        scores = getattr(model(Variable(x, volatile=True)).data, options["turn"])().view(-1)
    if (epoch + 1) % 10 == 0:
        json.dump({"score": getattr(scores, options["reduce"])()}, open("scores.json", "w"))
"""


def main():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "train.py").write_text(SCRIPT)
        start = time.monotonic()
        command = [sys.executable, "-m", "gradfix", "revive", "--format", "json", "--", "train.py"]
        result = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE).stdout)
        seconds = time.monotonic() - start
    repairs = [found["code"] for found in result["repaired"] if "A run showed" in found["message"]]
    print(f"{result['verdict']} after {result['runs']} runs, with {', '.join(repairs)} from the runs")
    print(f"{seconds:.0f} s, {sum(os.times()[2:4]):.0f} CPU s")
    return int(result["verdict"] != "runs" or seconds > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
