"""GF104: moves what is no tensor from `save_for_backward` to `ctx`."""
