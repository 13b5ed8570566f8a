"""Elements and full reductions of a plain tensor, which were Python numbers before PyTorch 0.4."""
