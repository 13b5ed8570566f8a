import torch.utils.checkpoint as cp

y = cp.checkpoint(block, *features)
z = cp.checkpoint_sequential(layers, 2, y, preserve_rng_state=False)
