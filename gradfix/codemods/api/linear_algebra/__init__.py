"""The linear algebra functions that `torch.linalg` replaced."""
