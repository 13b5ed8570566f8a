"""GF114: a tensor that is kept for `backward` is overwritten."""
