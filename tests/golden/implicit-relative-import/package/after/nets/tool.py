if __package__:
    from . import settings
else:
    import settings


def scale():
    return settings.SLOPE * 2


if __name__ == "__main__":
    print(scale())
