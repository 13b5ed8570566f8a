import six

from legacy_data import names

share = len(names) / 2
