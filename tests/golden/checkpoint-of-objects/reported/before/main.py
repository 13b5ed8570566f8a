import argparse

import numpy as np
import torch


def save(model, scores, path):
    best = 0
    best = max(best, np.mean(scores))
    torch.save({"weights": model.state_dict(), "best": best}, path)


torch.save(dict(options=argparse.ArgumentParser().parse_args()), "run.pt")
print(torch.load("run.pt"))
print(torch.load(resume, map_location="cpu")["best"])
torch.load(whole).cuda().eval()
model.load_state_dict(torch.load(weights))
