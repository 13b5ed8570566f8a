from .flip import Flip, flip
