import importlib

backend = importlib.import_module("numpy")
solve = getattr(importlib.import_module("scipy.linalg"), "solve")
options = {"bins": 1, "normed": True}
assert backend.product([2, 3]) == 6
assert backend.float("0.5") == 0.5
assert backend.histogram([0, 4], **options)[0] == 0.25
assert solve([[4.0]], [2.0], sym_pos=True) == 0.5
