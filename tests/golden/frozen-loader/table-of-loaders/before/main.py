import torch.utils.data as D, torch


def get():
    return {"train": D.DataLoader(torch.ones(4), 2)}


def swap(l):
    l.dataset = torch.zeros(4)


ls = get()
swap(ls["train"])
print(next(iter(ls["train"])).tolist())
