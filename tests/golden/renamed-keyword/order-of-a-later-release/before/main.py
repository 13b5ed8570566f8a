from torch.optim.lr_scheduler import ReduceLROnPlateau


def schedule(optimizer, threshold, threshold_mode, cooldown, min_lr, eps, verbose):
    return ReduceLROnPlateau(optimizer, "min", 0.1, 10, threshold, threshold_mode, cooldown, min_lr, eps, verbose)


def usual_schedule(optimizer):
    return ReduceLROnPlateau(optimizer, "min", 0.1, 10, 1e-4, "rel", 0, 0, 1e-8, True)
