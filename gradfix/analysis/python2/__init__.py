"""Facts about code that was written for Python 2."""
