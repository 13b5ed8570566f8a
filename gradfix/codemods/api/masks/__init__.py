"""Masks, which were bytes before PyTorch 1.2 and are booleans today."""
