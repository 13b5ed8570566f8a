import parser
from PIL import Image

try:
    import imp
except ImportError:
    imp = None

best = Image.ANTIALIAS if hasattr(Image, "ANTIALIAS") else Image.LANCZOS
print(parser.parse(), imp)
