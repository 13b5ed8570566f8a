from torch.utils.checkpoint import checkpoint, checkpoint_sequential

y = checkpoint(block, x, use_reentrant=False) + checkpoint(block, x, **options)
z = checkpoint_sequential(layers, 2, y, False)
