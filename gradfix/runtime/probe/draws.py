"""Random numbers that are the same on every release of PyTorch and of Python.

They come from NumPy's `RandomState`, whose output is frozen. Each kind and size of draw has a stream of its own, so a
draw that only one release makes does not shift the others.
"""

import collections
import functools
import importlib
import random

from . import MYPY
from .patching import replace
from .pytorch import replace_operator, torch

if MYPY:
    from .hints import Any, Wrapper

numpy = importlib.import_module("numpy")  # type: Any
DRAWN = collections.Counter()  # type: collections.Counter[tuple[str, int]]


def stream(kind, size):
    # type: (str, int) -> Any
    DRAWN[kind, size] += 1
    return numpy.random.RandomState([ord(letter) for letter in kind] + [size % 2**32, DRAWN[kind, size]])


def drawn(kind, shape, distribution="random_sample"):
    # type: (str, Any, str) -> Any
    """A float64 tensor on the CPU."""
    size = int(numpy.prod([int(length) for length in shape]))
    values = getattr(stream(kind, size), distribution)(size=max(size, 1))
    return torch.from_numpy(values)[:size].reshape(tuple(shape))


def fill(tensor, values):
    # type: (Any, Any) -> Any
    torch.detach(tensor).copy_(values)
    return tensor


def as_float64(value):
    # type: (Any) -> Any
    return torch.detach(value).cpu().double() if isinstance(value, torch.Tensor) else value


def uniform_(tensor, low=0, high=1, **named):
    # type: (Any, Any, Any, **Any) -> Any
    low, high = float(named.get("from", low)), float(named.get("to", high))
    return fill(tensor, low + (high - low) * drawn("uniform", tensor.shape))


def normal_(tensor, mean=0, std=1, **named):
    # type: (Any, Any, Any, **Any) -> Any
    return fill(tensor, as_float64(mean) + as_float64(std) * drawn("normal", tensor.shape, "standard_normal"))


def bernoulli_(tensor, p=0.5, **named):
    # type: (Any, Any, **Any) -> Any
    return fill(tensor, drawn("bernoulli", tensor.shape) < as_float64(p))


def exponential_(tensor, lambd=1, **named):
    # type: (Any, float, **Any) -> Any
    return fill(tensor, drawn("exponential", tensor.shape, "standard_exponential") / lambd)


def random_(tensor, *bounds, **named):
    # type: (Any, *int, **Any) -> Any
    bounds += tuple(named[name] for name in ("low", "from", "high", "to") if named.get(name) is not None)
    # Without bounds it is a seed, which each release's DataLoader draws in its own way.
    low, high = ((0,) + bounds)[-2:] if bounds else (0, 2**31)
    return fill(tensor, (drawn("integer" if bounds else "seed", tensor.shape) * int(high - low)).floor() + int(low))


def normal(result, mean=0, std=1, *size, **named):
    # type: (Any, Any, Any, *Any, **Any) -> Any
    return normal_(result, mean, std)


def bernoulli(result, input, p=None, **named):
    # type: (Any, Any, Any, **Any) -> Any
    return bernoulli_(result, input if p is None else p)


def randint(result, *args, **named):
    # type: (Any, *Any, **Any) -> Any
    return random_(result, *[bound for bound in args if not hasattr(bound, "__len__")], **named)


def randperm(result, *args, **named):
    # type: (Any, *Any, **Any) -> Any
    return fill(result, drawn("permutation", result.shape).sort()[1])


def multinomial(result, input, num_samples=1, replacement=False, **named):
    # type: (Any, Any, int, bool, **Any) -> Any
    """The winners of a race in which each entry's time is exponential, at the rate of its weight."""
    weights = as_float64(input)
    if replacement:
        weights = weights.unsqueeze(-2).expand(*(tuple(result.shape) + (weights.shape[-1],)))
    speeds = weights / drawn("multinomial", weights.shape, "standard_exponential")
    return fill(result, speeds.max(-1)[1] if replacement else speeds.topk(num_samples, -1)[1])


def redrawn(draw, original, *args, **kwargs):
    # type: (Wrapper, Wrapper, *Any, **Any) -> Any
    """PyTorch checks the arguments and makes the result; only its values are replaced."""
    state = torch.get_rng_state()
    result = original(*args, **kwargs)
    torch.set_rng_state(state)
    return draw(result, *args, **kwargs)


def dropout(by_channel, original, input, p=0.5, training=True, inplace=False):
    # type: (bool, Wrapper, Any, float, bool, bool) -> Any
    if not training or not 0 < p < 1:
        return original(input, p, training, inplace)
    shape = tuple(input.shape[:2]) + (1,) * (input.dim() - 2) if by_channel else input.shape
    mask = ((drawn("dropout", shape) >= p).double() / (1 - p)).to(input)
    return input.mul_(mask) if inplace else input * mask


def share_torch_draws():
    # type: () -> None
    for method in (uniform_, normal_, bernoulli_, exponential_, random_):
        setattr(torch.Tensor, method.__name__, method)
    standard = {"rand": lambda result, *_, **__: uniform_(result), "randn": lambda result, *_, **__: normal_(result)}
    functions = dict(standard, randint=randint)  # type: dict[str, Wrapper]
    functions.update({name + "_like": draw for name, draw in functions.items()})
    functions.update(normal=normal, bernoulli=bernoulli, randperm=randperm, multinomial=multinomial)
    for name, draw in functions.items():
        replace_operator(torch, name, functools.partial(redrawn, draw))
        replace(torch.Tensor, name, functools.partial(redrawn, draw))
    for name in ("dropout", "dropout1d", "dropout2d", "dropout3d"):
        replace(torch.nn.functional, name, functools.partial(dropout, name != "dropout"))
    # Today's sampler draws twice an epoch.
    replace(torch.utils.data.RandomSampler, "__iter__", shuffled_indices)


def shuffled_indices(original, sampler):
    # type: (Wrapper, Any) -> Any
    count, source = len(sampler.data_source), stream("sampler", len(sampler))
    if getattr(sampler, "replacement", False):
        return iter(source.randint(count, size=len(sampler)).tolist())
    return iter(numpy.resize(source.permutation(count), len(sampler)).tolist())


def share_python_draws():
    # type: () -> None
    """Python 2 and 3 agree on `random.random`, and on none of the functions that pick integers."""

    def below(count):
        # type: (int) -> int
        return int(random.random() * count)

    def shuffle(original, items):
        # type: (Wrapper, Any) -> None
        for last in reversed(range(1, len(items))):
            other = below(last + 1)
            items[last], items[other] = items[other], items[last]

    def randrange(original, start, stop=None, step=1):
        # type: (Wrapper, int, int | None, int) -> Any
        start, stop = (0, start) if stop is None else (start, stop)
        count = -((start - stop) // step)
        return start + step * below(count) if count > 0 else original(start, stop, step)

    def sample(original, population, k):
        # type: (Wrapper, Any, int) -> list[Any]
        state = random.getstate()
        original(population, k)  # for its errors
        random.setstate(state)
        items = list(population)
        return [items.pop(below(len(items))) for _ in range(k)]

    replace(random, "shuffle", shuffle)
    replace(random, "randrange", randrange)
    replace(random, "randint", lambda original, a, b: random.randrange(a, b + 1))
    replace(random, "choice", lambda original, items: items[below(len(items))])
    replace(random, "sample", sample)
