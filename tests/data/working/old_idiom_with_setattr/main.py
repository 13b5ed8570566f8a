import torch
from torch.autograd import Variable
class C:
    def __init__(self, **kw):
        self.d = 3
        for k, v in kw.items():
            setattr(self, k, v)
t = torch.arange(0, C(d=2.5).d); t /= 2
print(Variable(t).tolist())
