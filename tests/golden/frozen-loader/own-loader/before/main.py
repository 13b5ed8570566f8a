from torch.utils.data import DataLoader


class Batches(DataLoader):
    def __init__(self, data):
        self.batch_size = 4
        super().__init__(data)


args.batch_size = 8
DataLoader(data).dataset.transform = None
