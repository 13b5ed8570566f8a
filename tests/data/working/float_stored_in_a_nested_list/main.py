import torch
xs = [1, 2]; xs.insert(0, 0.5); a = torch.tensor(xs); a /= 2
ys = [1, 2]; ys[:] = [v / 2 for v in ys]; b = torch.tensor(ys); b /= 2
zs = [[1], [2]]; zs[0][0] = 0.5; c = torch.tensor(zs); c /= 2
ws = [1]; ws += [0.5]; d = torch.tensor(ws); d /= 2
print(a.tolist(), b.tolist(), c.tolist(), d.tolist())
