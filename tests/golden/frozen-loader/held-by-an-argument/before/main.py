from torch.utils.data import DataLoader


class Data:
    def __init__(self, rows):
        self.loader, self.options = DataLoader(rows), rows


def shrink(data, rows):
    data.loader.dataset = rows
    data.options.dataset = "small"


shrink(Data([1, 2]), [1])
