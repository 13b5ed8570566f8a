"""Which tensors share memory, and what edits them in place."""
