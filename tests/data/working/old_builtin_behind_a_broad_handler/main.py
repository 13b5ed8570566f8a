def as_text(value):
    try:
        value = unicode(value)
    except Exception:
        pass
    return value


print(repr(as_text(b"raw")))
