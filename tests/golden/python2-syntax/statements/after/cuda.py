def move(batch):
        if batch is not None:
            batch = batch.cuda(non_blocking=True)
        return batch
