"""What each of PyTorch's operations does."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
