"""How a custom Function is run: its callers, its context, and the gradients that it takes and returns."""
