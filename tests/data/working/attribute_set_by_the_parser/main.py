import torch
import argparse
class C:
    def __init__(self):
        self.d = 3
p = argparse.ArgumentParser(); p.add_argument("--d", type=float)
c = C(); p.parse_args(["--d", "2.5"], namespace=c); t = torch.arange(c.d); t /= 2; print(t.tolist())
