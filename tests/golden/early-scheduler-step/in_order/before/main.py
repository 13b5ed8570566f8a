from torch.optim import lr_scheduler


def fit(model, optimizer, start):
    steps, told = lr_scheduler.StepLR(optimizer, 7), lr_scheduler.StepLR(optimizer, 7)
    for _ in range(start):
        steps.step()
    for epoch in range(start, 9):
        told.step(epoch)
        optimizer.step()
        steps.step()
        model.saliency().backward()
