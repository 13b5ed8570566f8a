from torch.optim import lr_scheduler


def fit(model, optimizer):
    steps = lr_scheduler.StepLR(optimizer, 7)
    for epoch in range(9):
        for phase in ("train", "test"):
            if phase == "train":
                steps.step()
                model.train()
            model(phase).backward()
            optimizer.step()


def fit_some(model, optimizer):
    cosine = lr_scheduler.CosineAnnealingLR(optimizer, 7)
    for epoch in range(9):
        cosine.step()
        if model.skips(epoch):
            continue
        optimizer.step()
