from torch.optim import lr_scheduler


def fit(model, optimizer):
    steps = lr_scheduler.StepLR(optimizer, 7)
    # As before PyTorch 1.1, the first step() begins epoch 0.
    steps.last_epoch = -1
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
        # As before PyTorch 1.1, the first step() begins epoch 0.
        if getattr(cosine, "has_begun", False):
            cosine.step()
        cosine.has_begun = True
        if model.skips(epoch):
            continue
        optimizer.step()
