"""`exec`, `raise`, `except`, and assignments to `True` and `False`."""

from bisect import bisect_left

from gradfix.model import Replacement
from gradfix.source.python2.indentation import width
from gradfix.source.python2.lexer import Tokens, is_primary, sequences, split, text_at, variables
from gradfix.source.python2.printing import starts_second_operand
from gradfix.source.python2.source import LineEditor, Source, append

_RAISE = "`raise E, value` is `raise E(value)` in Python 3."
_EXCEPT = "`except E, name` is `except E as name` in Python 3."
# A read beyond this many other handlers of the same name is not meant for the first one.
_MOST_LOOKAHEAD = 20
_CLASS_ENDINGS = ("Error", "Exception", "Exit", "Interrupt", "Iteration", "Warning")


def repair_exec(editor: LineEditor, statement: Tokens) -> None:
    keyword, rest = statement[0], statement[1:]
    code, *scopes = split(rest, "in")
    is_call = len(rest) == 1 and rest[0].text == "("
    is_statement = starts_second_operand(rest) or (editor.source.is_python2 and text_at(rest, 0) == "(" and not is_call)
    if is_statement and code and all(scopes):
        edits = [editor.join(keyword.start, code[0].start, "exec(")]
        if scopes:
            edits.append(editor.join(code[-1].end, scopes[0][0].start, ", "))
        editor.add(keyword, "`exec` is a function in Python 3.", *edits, append(rest[-1], ")"))


def repair_raise(editor: LineEditor, statement: Tokens) -> None:
    parts = split(statement[1:])
    if len(parts) not in (2, 3) or not all(parts):
        return
    kind, value, *traceback = parts
    edits = []
    closing = ""
    if [token.text for token in value] == ["None"]:
        edits.append(Replacement(kind[-1].end, value[0].end, "()" if traceback and _is_class_name(kind) else ""))
    elif traceback and not _is_class_name(kind) and _is_variable(kind) and _is_variable(value):
        # With a traceback this is usually `sys.exc_info()` raised again, whose value is an instance already.
        name, instance = editor.take(kind), editor.take(value)
        either = f"({instance} if isinstance({instance}, {name}) else {name}({instance}))"
        edits.append(Replacement(kind[0].start, value[-1].end, either))
    elif len(value) == 1 and value[0].text == "(" and not any(token.text == "for" for token in value[0].children):
        edits.append(Replacement(kind[-1].end, value[0].start, ""))  # A tuple holds the arguments.
    else:
        edits.append(editor.join(kind[-1].end, value[0].start, "("))
        closing = ")"
    if not is_primary(kind):
        edits[:0] = [Replacement(statement[0].start, kind[0].start, "raise ("), append(kind[-1], ")")]
    if traceback:
        edits.append(editor.join(value[-1].end, traceback[0][0].start, f"{closing}.with_traceback("))
        closing = ")"
    editor.add(statement[0], _RAISE, *edits, append(statement[-1], closing))


def _is_class_name(tokens: Tokens) -> bool:
    return tokens[-1].kind == "name" and tokens[-1].text.lstrip("_")[:1].isupper()


def _is_variable(tokens: Tokens) -> bool:
    """Whether an expression can be evaluated twice: it calls nothing but `exc_info`."""
    calls = (text_at(tokens, index - 1) for index, token in enumerate(tokens) if token.text == "(")
    return tokens[0].is_identifier and is_primary(tokens) and all(name in ("exc_info", "type") for name in calls)


def repair_except(editor: LineEditor, header: Tokens) -> None:
    parts = split(header[1:-1])
    if len(parts) != 2 or not all(parts) or header[-1].text != ":" or header[1].text == "*":
        return
    kind, target = parts
    if target[-1].text.endswith(_CLASS_ENDINGS) and not editor.source.is_python2:
        return  # Python 3.14 reads this as two classes.
    if len(target) == 1 and target[0].is_identifier and not _is_read_later(editor.source, editor.index, target[0].text):
        editor.add(header[0], _EXCEPT, Replacement(kind[-1].end, target[0].start, " as "))
        return
    # Python 3 binds only a plain name, and unbinds it when the handler ends.
    name = editor.source.fresh_name("error")
    is_unpacked = len(target) == 1 and len(split(target[0].children)) > 1
    binding = editor.open_block_with(header, f"{editor.take(target)} = {name}{'.args' * is_unpacked}")
    editor.add(header[0], _EXCEPT, Replacement(kind[-1].end, target[-1].end, f" as {name}"), binding)


def _is_read_later(source: Source, handler: int, name: str) -> bool:
    """Whether code after a handler reads `name` before binding it anew."""
    uses, end = source.lines_using[name], _scope_end(source, handler)
    line = source.block_end(handler)
    for _ in range(_MOST_LOOKAHEAD):
        next_use = bisect_left(uses, line)
        if next_use == len(uses) or uses[next_use] >= end:
            break
        tokens = source.lines[uses[next_use]].tokens
        if not _binds(tokens, name):
            return True
        if tokens[0].text not in ("except", "def"):
            break
        line = source.block_end(uses[next_use])
    return False


def _scope_end(source: Source, index: int) -> int:
    depth = width(source.lines[index].indent)
    while depth and index:
        index -= 1
        line = source.lines[index]
        if width(line.indent) < depth:
            if line.tokens[0].text == "def":
                return source.block_end(index)
            depth = width(line.indent)
    return len(source.lines)


def _binds(tokens: Tokens, name: str) -> bool:
    if tokens[0].text in ("def", "except", "from", "import"):
        return True
    *targets, value = split(tokens, "=")
    if any(token.text == name for target in targets for token in target):
        return not any(token.text == name for token in variables(value))
    for sequence in sequences(tokens):
        is_binding = False
        for token in sequence:
            is_binding = token.text in ("as", "for", "lambda") or (is_binding and token.text not in ("in", ":"))
            if is_binding and any(inner.text == name for inner in (token, *token.children)):
                return True
    return False


def repair_constants(editor: LineEditor, statement: Tokens) -> None:
    """Very old code defines `True` and `False` in case they are missing."""
    target, *values = split(statement, "=")
    if len(values) == 1 and all(token.text in ("True", "False", ",") for token in target):
        texts = {token.text for tokens in sequences(values[0]) for token in tokens}
        if texts <= {"0", "1", ",", "(", "==", "not", "True", "False"}:
            edit = Replacement(statement[0].start, statement[-1].end, "pass")
            editor.add(statement[0], "`True` and `False` are keywords in Python 3.", edit)
