"""The libcst transforms, from the text of a small fragment to its new text.

Import them inside the function that needs one: libcst takes a quarter of a second to load.
"""
