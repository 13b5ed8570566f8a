"""GF2xx: the PyTorch and torchvision API."""
