"""Reads the declarations in an extension's headers, and writes the C through which Python calls them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_QUALIFIERS = r"\b(?:const|volatile|extern|register|restrict|__restrict|__restrict__)\b"
_TYPE_WORDS = ("char", "short", "int", "long", "float", "double", "signed", "unsigned", "_Bool", "bool", "void")
# The compiler knows what a typedef stands for, so it converts the numbers.
ENTRY_MACROS = r"""
#define TH_IS_FLOATING(T) ((T)0.25 == 0.25)
#define TH_REFUSE(n, why) (th_slots[0].is_number = -1, th_fail("th_port", 0, "argument %d %s", n, why))
#define TH_CHECK(T, n) if (!TH_IS_FLOATING(T)) { \
    if (th_slots[n].is_number) TH_REFUSE(n, "must be an integer that fits in " #T); \
    if ((int64_t)(T)th_slots[n].whole != th_slots[n].whole || ((T)th_slots[n].whole < 0) != (th_slots[n].number < 0)) \
        TH_REFUSE(n, "does not fit in " #T); }
#define TH_NUMBER(T, n) (TH_IS_FLOATING(T) ? (T)th_slots[n].number : (T)th_slots[n].whole)
#define TH_RESULT(T, value) T th_result = value; \
    th_slots[0].is_number = TH_IS_FLOATING(T) ? 1 : th_result > 0 ? 2 : 0; \
    if (TH_IS_FLOATING(T)) th_slots[0].number = th_result; else th_slots[0].whole = th_result;
"""


class Declaration(NamedTuple):
    """`types` and `kinds` are of the result and then each parameter. A kind is "number", "void", or a pointer type."""

    name: str
    types: list[str]
    kinds: list[str]


def own_text(preprocessed: str, headers: list[str]) -> str:
    """The lines of the preprocessor's output that come from these files."""
    pieces = re.split(r'^# \d+ "(.*)".*$', preprocessed, flags=re.M)
    is_own = [False, *(name in headers for name in pieces[1::2])]
    return "".join(text for number, text in enumerate(pieces[::2]) if is_own[number])


def constants_in(text: str) -> list[str]:
    """The enumerators and the integer macros."""
    members = [item for body in re.findall(r"\benum\b[\w\s]*\{([^}]*)\}", text) for item in body.split(",")]
    macros = re.findall(r"^#define (\w+) \(?-?(?:0[xX][\da-fA-F]+|\d+)[uUlL]*\)?\s*$", text, re.M)
    return list(dict.fromkeys([*macros, *(name for item in members for name in re.findall(r"^\s*(\w+)", item))]))


def declarations_in(text: str, everything: str) -> Iterator[Declaration]:
    """The functions that `text` declares. `everything` holds the typedefs that they may use."""
    aliases = {new: old for old, new in re.findall(r"\btypedef\s+([\w\s*]+?)\s*\b(\w+)\s*;", everything)}
    aliases.update(dict.fromkeys(re.findall(r"\btypedef[^;{(]*\(\s*\*\s*(\w+)\s*\)", everything), "void *"))
    text = re.sub(r'^\s*#.*$|extern\s*"C"\s*\{?|__attribute__\s*\(\(.*?\)\)', "", text, flags=re.M)
    while (flat := re.sub(r"\{[^{}]*\}", "@;", text)) != text:
        text = flat
    for statement in text.replace("}", "").split(";"):
        found = re.fullmatch(r"\s*([\w\s*]+?)\s*\b(\w+)\s*\(([^()]*)\)\s*", statement)
        if found and not re.search(r"\b(?:typedef|static)\b", found[1]) and "..." not in found[3]:
            parameters = [] if found[3].strip() in ("", "void") else found[3].split(",")
            types = [_bare(found[1]), *map(_parameter_type, parameters)]
            yield Declaration(found[2], types, [_kind(spelled, aliases) for spelled in types])


def _bare(spelled: str) -> str:
    return " ".join(re.sub(_QUALIFIERS, "", spelled).replace("*", " * ").split())


def _parameter_type(parameter: str) -> str:
    declared, bracket, _ = parameter.partition("[")
    words = _bare(declared).split()
    is_named = len(words) > 1 + (words[0] in ("struct", "enum")) and words[-1] not in ("*", *_TYPE_WORDS)
    return " ".join(words[: len(words) - is_named] + ["*"] * len(bracket))


def _kind(spelled: str, aliases: dict[str, str]) -> str:
    for _ in range(8):
        spelled = _bare(re.sub(r"\w+", lambda word: aliases.get(word[0], word[0]), spelled.replace("struct ", "")))
    spelled = spelled.replace("struct ", "").replace(" *", "*")
    return spelled if spelled.endswith("*") or spelled == "void" else "number"


def function_entry(declaration: Declaration, symbol: str) -> str:
    """`symbol` is the name in the object file, which differs if the source was C++."""
    name, types, kinds = declaration
    numbers = [n for n in range(1, len(kinds)) if kinds[n] == "number"]
    values = [f"TH_NUMBER({types[n]}, {n})" if n in numbers else f"th_slots[{n}].pointer" for n in range(1, len(kinds))]
    call = f"th_target_{name}({', '.join(values)})"
    forms = {"void": f"{call};", "number": f"TH_RESULT({types[0]}, {call})"}
    checks = "".join(f"TH_CHECK({types[n]}, {n}) " for n in numbers)
    body = checks + forms.get(kinds[0], f"th_slots[0].pointer = (void *){call};")
    return f'TH_API __typeof__({name}) th_target_{name} __asm__("{symbol}");\n{_entry(name, body)}'


def constant_entry(name: str) -> str:
    return _entry(name, f"th_slots[0].whole = {name};")


def _entry(name: str, body: str) -> str:
    return f"TH_API void th_entry_{name}(th_slot *th_slots) {{ {body} }}"
