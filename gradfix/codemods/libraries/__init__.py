"""Rules for what PyTorch, its neighbours and the standard library have removed or changed. Most of it is tables."""
