import torch
import torch.nn.functional as F
def decode(logits):
    out = []
    for row in logits:
        _, idx = row.max(0)
        tok = idx[0]
        if tok == 99:
            break
        out.append(tok)
    return torch.stack(out)
print(decode(torch.randn(3, 5)))
