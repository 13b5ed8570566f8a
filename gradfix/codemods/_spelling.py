"""Whether a file's code holds a word, which one in a comment must not stand in for."""

import ast

from gradfix.analysis.syntax import Module


def is_in_code(module: Module, *words: str) -> bool:
    """Whether one of the words is a name, an attribute or a whole string."""
    return bool(module.mentions(*words)) or any(text.value in words for text in module.nodes(ast.Constant))
