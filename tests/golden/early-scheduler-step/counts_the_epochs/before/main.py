from torch.optim import lr_scheduler


def fit(optimizer, loss_of):
    scheduler = lr_scheduler.StepLR(optimizer, 2)
    while scheduler.last_epoch + 1 < 4:
        scheduler.step()
        loss_of().backward()
        optimizer.step()
