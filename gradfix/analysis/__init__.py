"""Facts about the code. Nothing here edits it."""
