import settings
from parts.conv import SIZE


def scale():
    return settings.SLOPE * 2


if __name__ == "__main__":
    print scale()
