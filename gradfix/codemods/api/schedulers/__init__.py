"""Learning rate schedulers, whose count of epochs and `get_lr` have changed."""
