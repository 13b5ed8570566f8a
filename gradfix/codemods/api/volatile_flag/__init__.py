"""GF222: puts `torch.no_grad()` in the place of `volatile` flags."""
