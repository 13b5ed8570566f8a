import torch
class C:
    def __init__(self, **kw):
        self.d = 3
        for k in kw:
            object.__setattr__(self, k, kw[k])
t = torch.arange(C(d=2.5).d); t /= 2; print(t.tolist())
