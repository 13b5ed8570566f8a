import torch
def path(scores, back):
    n, bsz, K = scores.size()
    out = []
    _, state = scores[n - 1][0].max(0)
    state = state.item()
    t = n - 1
    while True:
        out.append((t, state))
        t -= 1
        if t == 0:
            break
        state = back[t][0][state]
    return out[::-1]
def decode():
    scores = torch.Tensor([[[0, 1]], [[0, 1]], [[0, 1]]])
    return path(scores, torch.LongTensor(3, 1, 2).zero_())
known = set([(0, 1)])
p = decode()
print(p, tuple(s for (t, s) in p) in known)   # old PyTorch: ints, True
