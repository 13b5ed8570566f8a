from torch.utils.data import DataLoader


def grow(loader):
    loader.batch_size *= 2


grow(DataLoader(data))
