"""`gradfix gradcheck`: compares a real call of `backward` with finite differences of its `forward`."""
