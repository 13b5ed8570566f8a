"""Repair custom autograd Functions and migrate PyTorch 0.x projects."""

__version__ = "0.1.0"
