"""GF13x: what autograd checks today, and once let pass."""
