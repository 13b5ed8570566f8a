"""Numbers that Python 2 kept whole, and the places that need them so."""
