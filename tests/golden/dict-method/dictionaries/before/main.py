import json


class Options(dict):
    def names(self):
        return sorted(self.iterkeys())


rates = {"conv": 1, "head": 2}
remaining = {"only": 3}.itervalues()
print(json.dumps([
    sorted(rates.iteritems()),
    [rate for rate in sorted(rates.itervalues())],
    next(remaining),
    sorted(rates.viewkeys() & {"conv"}),
    rates.has_key("conv") + 1,
    not rates.has_key("a" if rates else "b"),
    Options(rates).names(),
]))
