import argparse

import torch

options, rest = argparse.ArgumentParser().parse_known_args()
torch.save({"options": options}, "options.pt")
torch.save({"rest": rest}, "rest.pt")
print(torch.load("options.pt"), torch.load("rest.pt"))
