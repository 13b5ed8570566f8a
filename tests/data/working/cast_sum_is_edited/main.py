import torch
a, b = torch.tensor([1, 0, 1]), torch.tensor([1, 1, 0])
score = (a.eq(1) + b.eq(1)).float().add(1)
s2 = (a.eq(1) + b.eq(1)).int(); s2.add_(1); s3 = (a.eq(1) + b.eq(1)).long(); s3[0] = 2
print(score.eq(2).tolist(), s2.eq(2).tolist(), (s3 == 2).tolist())
