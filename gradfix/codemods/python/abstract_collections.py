"""GF321."""

from collections.abc import Iterator

from gradfix.analysis.syntax import Module
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Fix
from gradfix.rewrite.renames import renamings

_NAMES = (
    "AsyncGenerator AsyncIterable AsyncIterator Awaitable ByteString Callable Collection Container Coroutine Generator "
    "Hashable ItemsView Iterable Iterator KeysView Mapping MappingView MutableMapping MutableSequence MutableSet "
    "Reversible Sequence Set Sized ValuesView"
)
ABSTRACT_COLLECTIONS = {f"collections.{name}": f"collections.abc.{name}" for name in _NAMES.split()}


@rule("GF321", "collections-abc", triggers=("collections",), turn=Turn.AFTER_FIXES)
def collections_abc(module: Module) -> Iterator[Diagnostic]:
    """An abstract base class is taken from `collections`, which lost them in Python 3.10.

    They are in `collections.abc`. Code that already tries both places is left alone.

    Before:

    ```python
    from collections import Iterable, OrderedDict

    is_many = isinstance(sizes, Iterable)
    ```

    After:

    ```python
    from collections import OrderedDict
    from collections.abc import Iterable

    is_many = isinstance(sizes, Iterable)
    ```
    """
    for node, old, new, edits in renamings(module, ABSTRACT_COLLECTIONS):
        yield Diagnostic(node, f"`{old}` was removed; use `{new}`.", Fix.safe(edits))
