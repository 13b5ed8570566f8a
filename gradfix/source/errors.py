"""What can go wrong between a file's bytes and its text."""


class UnreadableFile(Exception):
    """A file that gradfix cannot work on. `message` names the cause; `offset` points into the text."""

    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message, offset)
        self.message = message
        self.offset = offset

    def __str__(self) -> str:
        return self.message


class CannotRender(Exception):
    """Replacements that cannot be written back in the file's own form."""
