ranked = sorted(["b", "A"], cmp=lambda a, b: 0, key=str.lower)
