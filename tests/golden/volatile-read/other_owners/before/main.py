import torch


class Setting:
    volatile = False


def describe(setting, args):
    return torch.ones(2) if setting.volatile or args.volatile else None
