"""What replaces a removed name, member or keyword. `tests/rules/test_replacements.py` runs every row."""
