import importlib

backend = importlib.import_module("numpy")
solve = getattr(importlib.import_module("scipy.linalg"), "solve")
options = {"bins": 1, "density": True}
assert backend.prod([2, 3]) == 6
assert float("0.5") == 0.5
assert backend.histogram([0, 4], **options)[0] == 0.25
assert solve([[4.0]], [2.0], assume_a="pos") == 0.5
