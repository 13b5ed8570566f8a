from torch.optim.lr_scheduler import _LRScheduler


class Poly(_LRScheduler):
    def get_lr(self):
        return [rate / (1 + self.last_epoch) for rate in self.base_lrs]


print(Poly(optimizer).get_lr(), other.get_lr())
