import torch
class Base:
    def __init__(self): self.rate = 1
    def grid(self):
        t = torch.arange(0, 2, self.rate); t /= 2
        return t
    def configure(self, **kw):
        for k, v in kw.items(): exec("self.%s = v" % k)
b = Base(); b.configure(rate=0.5); print(b.grid().tolist())
