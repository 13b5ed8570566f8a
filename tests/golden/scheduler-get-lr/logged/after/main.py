from torch.optim.lr_scheduler import MultiStepLR


def log(scheduler):
    print(scheduler.get_last_lr()[0])


log(MultiStepLR(optimizer, [3]))
