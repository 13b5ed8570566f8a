"""Where the user has switched a rule off."""

import ast
import io
import re
import tokenize

from gradfix.analysis.syntax.memo import per_module
from gradfix.analysis.syntax.module import Module, Site

_NOQA = re.compile(r"#\s*noqa\s*:\s*([A-Z]+[0-9]+(?:[\s,]+[A-Z]+[0-9]+)*)", re.IGNORECASE)
_IGNORE = re.compile(r"#\s*gradfix\s*:\s*ignore(?:\s*\[([^\]]*)\]|(?![\w\[-]))")
_EVERYTHING = "*"


def is_suppressed(module: Module, node: ast.AST, code: str, rule_name: str = "") -> bool:
    """Whether the configuration silences a rule, or a comment on the first or last line of the node's statement."""
    if module.project.is_ignored(module.path, code):
        return True
    by_line = _suppressions(module)
    if not by_line or node is module.tree:
        return False
    statement = module.statement_of(node)
    lines = {getattr(node, "lineno", 0)}
    if not hasattr(statement, "body"):
        lines |= {statement.lineno, statement.end_lineno, getattr(node, "end_lineno", 0)}
    return any(by_line.get(line, set()) & {code, rule_name, _EVERYTHING} for line in lines)


def may_edit(site: Site, code: str, rule_name: str) -> bool:
    """Whether a rule may change this place as part of a fix that it reports elsewhere."""
    return site.project.is_writable(site.module.path) and not is_suppressed(*site, code, rule_name)


@per_module
def _suppressions(module: Module) -> dict[int, set[str]]:
    if not _IGNORE.search(module.text) and not ("GF" in module.text and _NOQA.search(module.text)):
        return {}
    found: dict[int, set[str]] = {}
    for token in tokenize.generate_tokens(io.StringIO(module.text).readline):
        if token.type == tokenize.COMMENT:
            for listed in (*_NOQA.findall(token.string), *_IGNORE.findall(token.string)):
                found.setdefault(token.start[0], set()).update(listed.replace(",", " ").split() or [_EVERYTHING])
    return found
