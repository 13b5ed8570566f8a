"""`trace` and `verify`: the only code that runs the user's program."""
