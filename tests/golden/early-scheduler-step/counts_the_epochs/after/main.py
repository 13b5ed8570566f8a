from torch.optim import lr_scheduler


def fit(optimizer, loss_of):
    scheduler = lr_scheduler.StepLR(optimizer, 2)
    # As before PyTorch 1.1, the first step() begins epoch 0.
    scheduler.last_epoch = -1
    while scheduler.last_epoch + 1 < 4:
        scheduler.step()
        loss_of().backward()
        optimizer.step()
