"""The loss arguments and attributes that `reduction` replaced."""
