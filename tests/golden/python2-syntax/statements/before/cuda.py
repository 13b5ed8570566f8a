def move(batch):
	if batch is not None:
	    batch = batch.cuda(async=True)
        return batch
