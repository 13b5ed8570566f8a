import pandas as pd
import six


class Registry(object):
    def iteritems(self):
        return []

    def has_key(self, key):
        return False


def items(table):
    if hasattr(table, "iteritems"):
        return table.iteritems()
    return six.iteritems(table)


registry = Registry()
entries = registry.iteritems(), registry.has_key("a")
columns = pd.read_csv("scores.csv").head().iteritems()
