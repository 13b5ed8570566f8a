import json


class Options(dict):
    def names(self):
        return sorted(self.keys())


rates = {"conv": 1, "head": 2}
remaining = iter({"only": 3}.values())
print(json.dumps([
    sorted(rates.items()),
    [rate for rate in sorted(rates.values())],
    next(remaining),
    sorted(rates.keys() & {"conv"}),
    ("conv" in rates) + 1,
    ("a" if rates else "b") not in rates,
    Options(rates).names(),
]))
