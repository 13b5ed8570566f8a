"""Keeps long tables of names short."""


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())
