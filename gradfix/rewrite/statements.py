"""Verbs that add, remove, move and indent statements."""

import ast
from collections.abc import Sequence

from gradfix.analysis.syntax import FunctionNode, Module, code_statements
from gradfix.model import Edit, Span
from gradfix.rewrite.code import Code, Operand, Parts, as_code, expression, fill, hole, spills_over_lines
from gradfix.rewrite.fragments import (
    Statement as Statement,
)
from gradfix.rewrite.fragments import (
    as_lines,
    as_one_line,
    depth_of,
    lines_of,
    needs_of,
    relocated,
    reshaped,
    templates,
)
from gradfix.rewrite.lines import (
    ends_line,
    indent_at,
    indent_of,
    is_inside_string,
    line_end,
    line_start,
    starts_line,
    statement_span,
)

# Stands for an existing statement beside which new ones go.
_NEIGHBOUR = Code((), ast.Pass())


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
        return [Edit(module.path, start, start, as_one_line([*statements, _NEIGHBOUR])), *needs_of(statements)]
    return _insert_lines(module, line_start(module, start), statements, anchor)


def _insert_lines(module: Module, position: int, statements: Sequence[Statement], beside: ast.stmt) -> list[Edit]:
    return [Edit(module.path, position, position, as_lines(module, statements, beside)), *needs_of(statements)]


def is_elif(module: Module, statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and module.text.startswith("elif", module.span(statement).start)


def _insert_before_elif(module: Module, anchor: ast.stmt, statements: Sequence[Statement]) -> list[Edit]:
    """`elif` becomes `else:` with the statements and an `if` inside it."""
    from gradfix.rewrite.trees.blocks import split_elif

    lines, (texts, operands) = lines_of(module, [anchor]), templates(statements)
    new_text = split_elif(module.text[lines.start : lines.end], depth_of(module, anchor), texts)
    return [Edit(module.path, *lines, reshaped(module, lines, new_text, operands)), *needs_of(statements)]


def insert_after(module: Module, anchor: ast.stmt, *statements: Statement) -> list[Edit]:
    """Add statements that run just after `anchor`. Beside `if x: y` they must be simple ones."""
    end = module.span(anchor).end
    if not (starts_line(module, anchor) and ends_line(module, anchor)):
        return [Edit(module.path, end, end, as_one_line([_NEIGHBOUR, *statements])), *needs_of(statements)]
    return _insert_lines(module, line_end(module, end), statements, anchor)


def insert_at_start(module: Module, function: FunctionNode, *statements: Statement) -> list[Edit]:
    """Add statements at the start of a body: after its docstring, and above the comments on its first statement."""
    body = code_statements(function)
    if body is not function.body:
        return insert_after(module, function.body[0], *statements)
    if not starts_line(module, body[0]):
        return insert_before(module, body[0], *statements)
    return _insert_lines(module, start_with_comments(module, body[0]), statements, body[0])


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
    if len(statements) == 1:
        parts = statements[0].parts if isinstance(statements[0], Code) else (statements[0],)
    elif starts_line(module, old):
        parts = _within_lines(as_lines(module, statements, old))
    else:
        parts = as_one_line(statements)
    return [Edit(module.path, *module.span(old), parts), *needs_of(statements)]


def _within_lines(lines: Parts) -> Parts:
    """New lines without the first indentation and the last line feed, which their place has already."""
    parts = [lines[0].lstrip() if isinstance(lines[0], str) else lines[0], *lines[1:]]
    return (*parts[:-1], str(parts[-1]).removesuffix("\n"))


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
    has_lines = starts_line(module, first) and ends_line(module, last)
    return has_lines and not is_elif(module, first) and share_a_cell(module, first, last)


def share_a_cell(module: Module, first: ast.stmt, second: ast.stmt) -> bool:
    """False only in a notebook, where no block can go on into the next cell."""
    if module.path.suffix != ".ipynb":
        return True
    draft = module.project.draft(module.path)
    return len({draft.place_on_disk(module.span(statement).start).cell for statement in (first, second)}) == 1


def wrap_in_block(module: Module, statements: Sequence[ast.stmt], keyword: str, subject: Operand) -> list[Edit]:
    """Indent a run of statements under a new header, such as `with torch.no_grad():`."""
    from gradfix.rewrite.trees.blocks import wrapped

    lines, code = lines_of(module, statements), as_code(module, subject)
    new_text = wrapped(module.text[lines.start : lines.end], depth_of(module, statements[0]), f"{keyword} {hole(0)}")
    return [Edit(module.path, *lines, reshaped(module, lines, new_text, [code.parts])), *code.needs]


def decorate(module: Module, function: FunctionNode, decorator: Operand, innermost: bool = False) -> list[Edit]:
    """Add a decorator above the others, or below them."""
    from gradfix.rewrite.trees import blocks

    start = line_start(module, (module.span(function) if innermost else statement_span(module, function)).start)
    code, line = as_code(module, decorator), blocks.decorator(hole(0), depth_of(module, function))
    return [Edit(module.path, start, start, fill(line, [code.parts])), *code.needs]


def undecorate(module: Module, decorator: ast.expr) -> list[Edit]:
    start, end = module.span(decorator)
    return [Edit(module.path, line_start(module, start), line_end(module, end))]


def moved_statement(module: Module, statement: ast.stmt, beside: ast.stmt) -> Code:
    """An existing statement with the comments above and after it, to be inserted at the level of another one."""
    if not (starts_line(module, statement) and ends_line(module, statement)):
        return Code((statement_span(module, statement),), statement)
    lines = Span(start_with_comments(module, statement), line_end(module, module.span(statement).end))
    if indent_of(module, statement) == indent_of(module, beside):
        return Code((Span(lines.start + len(indent_at(module, lines.start)), lines.end - 1),), statement)
    *parts, last = relocated(module, lines, statement, beside)
    assert isinstance(last, Span)
    return Code((*parts[bool(parts) and isinstance(parts[0], str) :], Span(last.start, last.end - 1)), statement)


def add_method(module: Module, cls: ast.ClassDef, text: str) -> list[Edit]:
    """Add a method before the first one other than the constructor, or else at the end of the class."""
    following = next(
        (statement for statement in cls.body if isinstance(statement, FunctionNode) and statement.name != "__init__"),
        None,
    )
    if following:
        return _insert_lines(module, start_with_comments(module, following), [text, ""], cls.body[0])
    return _insert_lines(module, line_end(module, module.span(cls).end), ["", text], cls.body[0])


def insert_definition_before(module: Module, anchor: ast.stmt, text: str) -> list[Edit]:
    """Add a class or function above a top-level statement and its comments."""
    start = start_with_comments(module, anchor) or lines_of(module, [anchor]).start
    return _insert_lines(module, start, [text, "", ""], anchor)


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
    return _insert_lines(module, end, ["", text] if indent else ["", "", text], anchor)
