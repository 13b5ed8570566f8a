"""Verbs that add, remove, move and indent statements."""

import ast
import textwrap
from collections.abc import Sequence

from gradfix.analysis.syntax import FunctionNode, Module, code_statements
from gradfix.model import Edit, Span
from gradfix.rewrite.code import Code, Operand, Parts, as_code, expression, spills_over_lines
from gradfix.rewrite.lines import (
    ends_line,
    indent_at,
    indent_of,
    indent_step,
    is_inside_string,
    line_end,
    line_start,
    starts_line,
    statement_span,
)

# A string is a statement's text, indented by four spaces a level if it has several lines.
Statement = Code | str


def assignment(module: Module, target: Operand, template: str, *operands: Operand) -> Code:
    """The statement `target = template`."""
    left, right = as_code(module, target), expression(module, template, *operands)
    value = ("(", *right.parts, ")") if spills_over_lines(module, right) else right.parts
    return Code((*left.parts, " = ", *value), ast.Pass(), right.needs)


def comment(text: str) -> Statement:
    """Lines of comment, which can go wherever whole lines of statements can."""
    return "\n".join(f"# {line}".rstrip() for line in text.splitlines())


def insert_before(module: Module, anchor: ast.stmt, *statements: Statement) -> list[Edit]:
    """Add statements that run just before `anchor`. Beside `if x: y` they must be simple ones."""
    start = statement_span(module, anchor).start
    if is_elif(module, anchor):
        return _insert_before_elif(module, anchor, statements)
    if not starts_line(module, anchor):
        return [Edit(module.path, start, start, _inline(statements, "{}; ")), *_needs(statements)]
    start = line_start(module, start)
    return [Edit(module.path, start, start, _lines(module, statements, indent_of(module, anchor))), *_needs(statements)]


def is_elif(module: Module, statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and module.text.startswith("elif", module.span(statement).start)


def _insert_before_elif(module: Module, anchor: ast.stmt, statements: Sequence[Statement]) -> list[Edit]:
    """`elif` becomes `else:` with the statements and an `if` inside it."""
    start, end = module.span(anchor)
    step, second_line = indent_step(module), line_end(module, start)
    inner = indent_of(module, anchor) + step
    rest = reindented(module, Span(second_line, line_end(module, end)), "", step)
    parts = ("else:\n", *_lines(module, statements, inner), inner, Span(start + len("el"), second_line), *rest)
    return [Edit(module.path, start, line_end(module, end), parts), *_needs(statements)]


def insert_after(module: Module, anchor: ast.stmt, *statements: Statement) -> list[Edit]:
    """Add statements that run just after `anchor`. Beside `if x: y` they must be simple ones."""
    end = module.span(anchor).end
    if not (starts_line(module, anchor) and ends_line(module, anchor)):
        return [Edit(module.path, end, end, _inline(statements, "; {}")), *_needs(statements)]
    end = line_end(module, end)
    return [Edit(module.path, end, end, _lines(module, statements, indent_of(module, anchor))), *_needs(statements)]


def insert_at_start(module: Module, function: FunctionNode, *statements: Statement) -> list[Edit]:
    """Add statements at the start of a body: after its docstring, and above the comments on its first statement."""
    body = code_statements(function)
    if body is not function.body:
        return insert_after(module, function.body[0], *statements)
    if not starts_line(module, body[0]):
        return insert_before(module, body[0], *statements)
    start = start_with_comments(module, body[0])
    return [
        Edit(module.path, start, start, _lines(module, statements, indent_of(module, body[0]))),
        *_needs(statements),
    ]


def start_with_comments(module: Module, statement: ast.stmt) -> int:
    """Where the lines of a statement begin, counting the comment lines right above it."""
    start = line_start(module, statement_span(module, statement).start)
    while start and module.text[(above := line_start(module, start - 1)) : start].lstrip().startswith("#"):
        if is_inside_string(module, above):
            break
        start = above
    return start


def replace_statement(module: Module, old: ast.stmt, *statements: Statement) -> list[Edit]:
    """Replace a simple statement by one or more. A comment after it stays."""
    separator = f"\n{indent_of(module, old)}" if starts_line(module, old) else "; "
    parts = _inline(statements, "{}" + separator)[:-1]
    return [Edit(module.path, *module.span(old), parts), *_needs(statements)]


def remove_statements(module: Module, *statements: ast.stmt) -> list[Edit]:
    """Remove statements, leaving `pass` in a block that would be empty. Their comments stay."""
    edits = []
    for statement in statements:
        block, (start, end) = module.block_of(statement), statement_span(module, statement)
        empties_block = statement is block[0] and set(block) <= set(statements) and block is not module.tree.body
        if starts_line(module, statement) and ends_line(module, statement) and not empties_block:
            edits.append(Edit(module.path, *_whole_lines(module, statement)))
        elif not empties_block and not ends_line(module, statement):
            edits.append(Edit(module.path, start, module.span(block[block.index(statement) + 1]).start))
        else:
            edits.append(Edit(module.path, start, end, ("pass",)))
    return edits


def _whole_lines(module: Module, statement: ast.stmt) -> Span:
    """A statement's lines, with the blank lines that would be left over without it."""
    start, end = statement_span(module, statement)
    start, end = line_start(module, start), line_end(module, end)
    is_first = statement is module.block_of(statement)[0]
    if is_first or isinstance(statement, FunctionNode) or module.text.endswith("\n\n", 0, start):
        following = end
        while following < len(module.text) and module.text[following : line_end(module, following)].isspace():
            following = line_end(module, following)
        if statement is not module.block_of(statement)[-1] and (is_first or isinstance(statement, FunctionNode)):
            return Span(start, following)
        while following > end and module.text.endswith("\n\n", 0, start):
            start -= 1
    return Span(start, end)


def can_wrap(module: Module, statements: Sequence[ast.stmt]) -> bool:
    """Whether `wrap_in_block` can take this run of statements: they must have their lines to themselves."""
    first, last = statements[0], statements[-1]
    return starts_line(module, first) and ends_line(module, last) and not is_elif(module, first)


def wrap_in_block(module: Module, statements: Sequence[ast.stmt], keyword: str, subject: Operand) -> list[Edit]:
    """Indent a run of statements under a new header, such as `with torch.no_grad():`."""
    start = line_start(module, statement_span(module, statements[0]).start)
    lines = Span(start, line_end(module, module.span(statements[-1]).end))
    code, indent = as_code(module, subject), indent_of(module, statements[0])
    body = reindented(module, lines, indent, indent + indent_step(module))
    return [Edit(module.path, *lines, (f"{indent}{keyword} ", *code.parts, ":\n", *body)), *code.needs]


def reindented(module: Module, lines: Span, old: str, new: str) -> Parts:
    """Whole lines with the indent `old` changed to `new`. Blank lines and the insides of strings stay as they are."""
    parts: list[str | Span] = []
    start = lines.start
    while start < lines.end:
        end = min(line_end(module, start), lines.end)
        line = module.text[start:end]
        if old == new or line.isspace() or not line.startswith(old) or is_inside_string(module, start):
            parts.append(Span(start, end))
        else:
            parts += [new, Span(start + len(old), end)]
        start = end
    return tuple(parts)


def decorate(module: Module, function: FunctionNode, decorator: Operand, innermost: bool = False) -> list[Edit]:
    """Add a decorator above the others, or below them."""
    start = line_start(module, (module.span(function) if innermost else statement_span(module, function)).start)
    code = as_code(module, decorator)
    return [Edit(module.path, start, start, (f"{indent_of(module, function)}@", *code.parts, "\n")), *code.needs]


def undecorate(module: Module, decorator: ast.expr) -> list[Edit]:
    start, end = module.span(decorator)
    return [Edit(module.path, line_start(module, start), line_end(module, end))]


def block_text(module: Module, text: str, indent: str) -> str:
    """Whole lines written with four spaces a level, in the file's own indentation."""
    lines = []
    for line in textwrap.dedent(text).split("\n"):
        code = line.lstrip(" ")
        lines.append(indent + indent_step(module) * ((len(line) - len(code)) // 4) + code if code else "")
    return "\n".join(lines) + "\n"


def _lines(module: Module, statements: Sequence[Statement], indent: str) -> Parts:
    groups = [
        (block_text(module, each, indent),) if isinstance(each, str) else (indent, *each.parts, "\n")
        for each in statements
    ]
    return tuple(part for group in groups for part in group)


def _inline(statements: Sequence[Statement], pattern: str) -> Parts:
    before, _, after = pattern.partition("{}")
    groups = [(before, *((each,) if isinstance(each, str) else each.parts), after) for each in statements]
    return tuple(part for group in groups for part in group)


def _needs(statements: Sequence[Statement]) -> list[Edit]:
    return [edit for each in statements if isinstance(each, Code) for edit in each.needs]


def moved_statement(module: Module, statement: ast.stmt, beside: ast.stmt) -> Code:
    """An existing statement with the comments above and after it, to be inserted at the level of another one."""
    if not (starts_line(module, statement) and ends_line(module, statement)):
        return Code((statement_span(module, statement),), statement)
    start, end = start_with_comments(module, statement), line_end(module, module.span(statement).end) - 1
    first_end = min(line_end(module, start), end)
    rest = reindented(module, Span(first_end, end), indent_of(module, statement), indent_of(module, beside))
    return Code((Span(start + len(indent_at(module, start)), first_end), *rest), statement)


def add_method(module: Module, cls: ast.ClassDef, text: str) -> list[Edit]:
    """Add a method before the first one other than the constructor, or else at the end of the class."""
    following = next((each for each in cls.body if isinstance(each, FunctionNode) and each.name != "__init__"), None)
    lines = block_text(module, text, indent_of(module, cls.body[0]))
    if following:
        start = start_with_comments(module, following)
        return [Edit(module.path, start, start, (lines + "\n",))]
    end = line_end(module, module.span(cls).end)
    return [Edit(module.path, end, end, ("\n" + lines,))]


def insert_definition_after(module: Module, anchor: ast.stmt, text: str) -> list[Edit]:
    """Add a class or function after a compound statement and the comments that close its body."""
    indent, end = indent_of(module, anchor), line_end(module, module.span(anchor).end)
    position = end
    while position < len(module.text):
        line = module.text[position : (position := line_end(module, position))]
        if line.lstrip().startswith("#") and len(indent_at(module, position - 1)) > len(indent):
            end = position
        elif line.strip():
            break
    return [Edit(module.path, end, end, (("\n" if indent else "\n\n") + block_text(module, text, indent),))]
