"""The code that runs inside the user's interpreter, from Python 2.7 with PyTorch 1.0 on.

So it imports nothing else of gradfix, and keeps its types in comments. It observes and measures; the reports are made
in gradfix's own process. `launch.py` loads it under a private name, which is why its imports are relative.
"""

MYPY = False
