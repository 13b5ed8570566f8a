"""GF101: the rule, and the two forms to which it converts a class."""
