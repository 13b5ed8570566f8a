try:
    from . import settings
except (ImportError, ValueError):
    import settings
