"""GF106: drops `.data` from the arguments of a Function."""
