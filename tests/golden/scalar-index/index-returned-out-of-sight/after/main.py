import torch
def best(scores):
    _, idx = torch.randn(5).max(0)
    tok = idx
    if tok == 99:
        print('end')
    return tok
print(torch.stack(list(map(best, range(2)))))
