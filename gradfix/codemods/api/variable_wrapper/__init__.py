"""GF220: whether a call of `Variable` can go, or must be spelled out."""
