from torch.optim.lr_scheduler import ExponentialLR, _LRScheduler


class Warmup(_LRScheduler):
    def get_lr(self):
        return [rate * (self.last_epoch + 1) for rate in self.base_lrs]


warmup = Warmup(optimizer)
for epoch in range(3):
    warmup.step()
    if epoch == 1:
        continue
    optimizer.step()


def train(scheduler, losses):
    scheduler.step()
    optimizer.step()
    return sum(losses) / len(losses)


train(ExponentialLR(optimizer, 0.9), losses)
