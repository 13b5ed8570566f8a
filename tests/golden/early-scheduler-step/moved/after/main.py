from torch.optim import lr_scheduler


def train(model, optimizer):
    for batch in model.batches:
        model(batch).backward()
        optimizer.step()


def fit(model, optimizer, decays):
    decay = lr_scheduler.ExponentialLR(optimizer, 0.5) if decays else None
    for epoch in range(9):
        train(model, optimizer)
        if epoch % 2:
            print(epoch)
        # Lower the rate.
        if decay is not None:
            decay.step()


class Trainer:
    def __init__(self, optimizers):
        self.schedulers = [lr_scheduler.CosineAnnealingLR(optimizer, 9) for optimizer in optimizers]


def run_epoch(trainer, loss):
    loss.backward()
    for scheduler in trainer.schedulers:
        scheduler.step()
    return loss
