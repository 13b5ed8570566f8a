"""GF330 and GF331. Python 2's `str` held bytes."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import (
    failure_fix,
    handles_both,
    is_caught,
    library_calls,
    python2_fix,
    ran_on_python2,
    shows_python2,
)
from gradfix.analysis.graph import goes_to
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, argument, has_unpacking, is_name
from gradfix.analysis.torch_ops import words
from gradfix.analysis.values import Kind, operand_values
from gradfix.codemods.python._text_uses import formatted_bytes, rejects_bytes, same_kind, shows_bytes
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Fix
from gradfix.rewrite.code import replace, string
from gradfix.rewrite.lists import add_arguments, named

_UNICODE = words("utf8 u8 utf")
_TEXT_CODECS = _UNICODE | words("ascii latin1 iso88591 gbk gb2312 gb18030 big5 cp1252 shiftjis eucjp euckr")
_TAKE_ARRAYS = words("torch.from_numpy PIL.Image.fromarray")
_OF_ARRAYS = words("reshape astype shape transpose T dtype flatten swapaxes")


@rule("GF330", "codec-on-text", triggers=(".decode(", ".encode("), turn=Turn.LATE)
def codec_on_text(module: Module) -> Iterator[Diagnostic]:
    """Text is decoded, or is encoded and then used as text, as Python 2's `str` of bytes allowed.

    Python 3 has decoded a line by the time it is read, and `str` has no `decode`. What `encode` gives cannot be added
    to text or written to a text file, and is formatted as `b'...'`. A call for UTF-8 is dropped.

    Before:

    ```python
    with open("words.txt") as source:
        words = [line.strip().decode("utf-8") for line in source]
    with open("first.txt", "w") as target:
        target.write(words[0].encode("utf-8") + "\\n")
    ```

    After:

    ```python
    with open("words.txt") as source:
        words = [line.strip() for line in source]
    with open("first.txt", "w") as target:
        target.write(words[0] + "\\n")
    ```

    Another codec has to be named where the file is opened, and is reported. An `encode` that drops or replaces
    characters is followed by a `decode`. Bytes, and values whose source is out of sight, are left alone. The fix
    is unsafe if `str` or a format made the text of a value that may be bytes, since it would then hold `b'...'`.
    """
    for method in module.attributes("decode", "encode"):
        call = module.call_of(method)
        if not call or has_unpacking(call) or qualified_name(module, method):
            continue
        given = argument(call, 0, "encoding")
        codec = _codec(given) if given else "utf8"
        found = (
            (_decoded if method.attr == "decode" else _encoded)(module, call, method.value, codec) if codec else None
        )
        if found and not handles_both(module, call, "AttributeError") and not _is_behind_type_test(module, call):
            yield found


def _codec(node: ast.expr) -> str | None:
    name = node.value if isinstance(node, ast.Constant) else None
    return name.lower().replace("-", "").replace("_", "") if isinstance(name, str) else None


def _is_behind_type_test(module: Module, node: ast.AST) -> bool:
    tests = [above.test for above in module.ancestors(node) if isinstance(above, ast.If | ast.IfExp)]
    return any(
        is_name(part, name) for test in tests for part in ast.walk(test) for name in ("isinstance", "type", "hasattr")
    )


def _decoded(module: Module, call: ast.Call, text: ast.expr, codec: str) -> Diagnostic | None:
    values = operand_values(module, text)
    if not values.certainly(Kind.STRING):
        return None
    message = f"`{module.brief(text)}` is text already, which has no `decode` in Python 3."
    if codec not in _UNICODE | {"ascii"}:
        return Diagnostic(call, f"{message} Name the encoding where the file is opened, or use `codecs.decode`.")
    edits = replace(module, call, "{}", text)
    if shown := formatted_bytes(Site(module, text)):
        home, value = shown
        advice = f"If `{home.brief(value)}` is bytes, the text holds `b'...'`; decode that value instead."
        return Diagnostic(call, f"{message} {advice}", Fix.unsafe(edits))
    fix = Fix.safe(edits) if ran_on_python2(module) else failure_fix(Site(module, call), edits, elements=[text])
    return Diagnostic(call, message, fix)


def _encoded(module: Module, call: ast.Call, text: ast.expr, codec: str) -> Diagnostic | None:
    values = operand_values(module, text)
    is_text = values.certainly(Kind.STRING) or (bool(call.args) and values.certainly(Kind.STRING, Kind.UNKNOWN))
    if not is_text or codec not in _TEXT_CODECS:
        return None
    is_python2 = shows_python2(module)
    ends = goes_to(Site(module, call), same_kind).ends if is_python2 else []
    uses = [(end.module, end.node, bool(end.slots)) for end in ends] or [(module, call, False)]
    failing = [use for use in uses if rejects_bytes(*use)]
    shown = [use for use in uses if is_python2 and shows_bytes(*use)]
    if not failing and not shown:
        return None
    message = f"`{module.brief(call)}` gives bytes in Python 3, but its result is used as text."
    if argument(call, 1, "errors") and codec not in _UNICODE:
        edits = replace(module, call, "{}.decode({})", call, module.source(call.args[0]) if call.args else "")
    elif codec in _UNICODE | {"ascii"}:
        edits = replace(module, call, "{}", text)
    else:
        return Diagnostic(call, f"{message} Drop the call, and name the encoding where the file is opened.")
    if any(_needs_bytes(*use) for use in uses) or is_caught(module, call):
        return Diagnostic(call, message, Fix.unsafe(edits))
    return Diagnostic(call, message, Fix.safe(edits) if len(failing) == len(uses) else python2_fix(module, edits))


def _needs_bytes(module: Module, use: ast.AST, is_item: bool) -> bool:
    """Whatever else takes the value, such as a hash or a socket, may want the bytes."""
    is_taken = module.call_taking(use) is not None or module.attribute_of(use) == "decode"
    return is_taken and not rejects_bytes(module, use, is_item) and not shows_bytes(module, use, is_item)


@rule("GF331", "python2-pickle", triggers=("ickle",))
def python2_pickle(module: Module) -> Iterator[Diagnostic]:
    """Python 2 code loads a pickle of NumPy arrays, which Python 3 cannot decode by default.

    Python 2 pickled an array's memory as a `str`, and Python 3 reads that as ASCII. `encoding="latin1"` keeps every
    byte, and makes no difference to a file that Python 3 wrote.

    Before, with `--from-python 2`:

    ```python
    import pickle

    with open("data_batch_1", "rb") as source:
        images = pickle.load(source)["data"].reshape(-1, 3, 32, 32)
    ```

    After:

    ```python
    import pickle

    with open("data_batch_1", "rb") as source:
        images = pickle.load(source, encoding="latin1")["data"].reshape(-1, 3, 32, 32)
    ```

    The rule works only where the source shows Python 2, and a part of the result is seen to be used as an array. Text
    outside ASCII in the same file then loads without an error, and has to be decoded again.
    """
    for call, _ in library_calls(module, ["pickle.load", "pickle.loads"]) if shows_python2(module) else ():
        if len(call.args) == 1 and not call.keywords and not handles_both(module, call) and _gives_arrays(module, call):
            edits = add_arguments(module, call, named(module, "encoding", string(module, "latin1", call)))
            yield Diagnostic(call, 'A pickle of arrays from Python 2 needs `encoding="latin1"`.', Fix.safe(edits))


def _copied(module: Module, node: ast.AST) -> ast.AST | None:
    return module.call_of(module.parent(node)) if module.attribute_of(node) == "copy" else None


def _gives_arrays(module: Module, load: ast.Call) -> bool:
    for slots in ((), (None,), (None, None)):
        for where, use, held in goes_to(Site(module, load), _copied, slots).ends:
            call = where.call_taking(use)
            name = qualified_name(where, call.func) or "" if call else ""
            if (
                (not held and where.attribute_of(use) in _OF_ARRAYS)
                or name.startswith("numpy.")
                or name in _TAKE_ARRAYS
            ):
                return True
    return False
