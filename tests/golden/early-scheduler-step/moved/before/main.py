from torch.optim import lr_scheduler


def train(model, optimizer):
    for batch in model.batches:
        model(batch).backward()
        optimizer.step()


def fit(model, optimizer, decays):
    decay = lr_scheduler.ExponentialLR(optimizer, 0.5) if decays else None
    for epoch in range(9):
        # Lower the rate.
        if decay is not None:
            decay.step()
        train(model, optimizer)
        if epoch % 2:
            print(epoch)


class Trainer:
    def __init__(self, optimizers):
        self.schedulers = [lr_scheduler.CosineAnnealingLR(optimizer, 9) for optimizer in optimizers]


def run_epoch(trainer, loss):
    for scheduler in trainer.schedulers:
        scheduler.step()
    loss.backward()
    return loss
