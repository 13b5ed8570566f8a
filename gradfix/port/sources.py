"""The C side. In the joined module, the text of each file stands here."""

from pathlib import Path

C_FILES = {path.name: path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.glob("*.[ch]"))}
