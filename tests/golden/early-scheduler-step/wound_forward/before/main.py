from torch.optim import lr_scheduler


def fit(optimizer, start):
    scheduler = lr_scheduler.StepLR(optimizer, 2, last_epoch=-1)
    for epoch in range(start):
        scheduler.step()
    for epoch in range(start, 9):
        scheduler.step()
        optimizer.step()
