import torch, argparse

a = argparse.ArgumentParser().parse_args([])
torch.save(dict(args=a, epoch=1), "c.pt")
s = {"epoch": 1}
s["args"] = a
print(torch.load("c.pt")["epoch"])
