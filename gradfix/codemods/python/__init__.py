"""GF3xx: Python 2, the standard library and NumPy."""
