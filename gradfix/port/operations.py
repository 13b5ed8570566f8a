"""TH's arithmetic. A row gives the C declaration and the body, for every element type and both devices.

A signature has a letter for each C parameter, and after a colon one for what the function returns:

    r  a tensor for the result, resized to fit      t  a tensor                      v  an element
    I  a Long tensor for the result                 l  a Long tensor                 a  a sum of elements
    M  a Byte tensor for the result                 m  a Byte tensor, as a mask      i  an integer
    e  a tensor with as many elements as the first  z  sizes, in a Long storage      d  a double
    A  an array of tensors, counted by the next     p  a pointer to elements         c  a character
    g  a generator, which only the CPU takes        s  a string
    C  a matrix for the result, stored by columns as LAPACK leaves it

The body gets all but the results and the generator. It returns the results, or else edits its first tensor.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import torch

from gradfix.port.memory import tensor_at

OPERATIONS: dict[str, tuple[str, Callable[..., Any]]] = {}


def tensor_row(names: str, signature: str, body: Callable[..., Any] | None = None) -> None:
    """Without a body, each name is torch's function of that name, less any ending for the kind of operand."""
    for name in names.split():
        OPERATIONS["Tensor_" + name] = signature, body or getattr(torch, re.sub("(Value|Tensor)T?$", "", name))


def blas_row(name: str, signature: str, body: Callable[..., Any]) -> None:
    OPERATIONS["Blas_" + name] = signature, body


def _divide(tensor: Any, by: Any) -> Any:
    return torch.div(tensor, by, rounding_mode=None if tensor.is_floating_point() else "trunc")


def _shift(tensor: Any, by: Any) -> Any:
    return tensor * 2.0**by if tensor.is_floating_point() else tensor << by


def _unshift(tensor: Any, by: Any) -> Any:
    return tensor / 2.0**by if tensor.is_floating_point() else tensor >> by


def _wide(tensor: Any) -> Any:
    return tensor.double() if tensor.is_floating_point() else tensor.long()


def _join(tensors: list[Any], dimension: int) -> Any:
    """Empty tensors are left out, and a dimension that the others lack counts as one of size 1."""
    full = [tensor for tensor in tensors if tensor.numel()] or tensors[:1]
    rank = max(dimension + 1, *(tensor.dim() for tensor in full))
    return torch.cat([tensor[(..., *[None] * (rank - tensor.dim()))] for tensor in full], max(dimension, -1))


def _steps(first: float, last: float, step: float) -> Any:
    return first + step * torch.arange(int((last - first) / step + 1), dtype=torch.float64)


tensor_row("fill", "tv", lambda t, value: t.fill_(value))
tensor_row("zero", "t", lambda t: t.zero_())
tensor_row("zeros", "rz", torch.zeros)
tensor_row("ones", "rz", torch.ones)
tensor_row("zerosLike", "rt", torch.zeros_like)
tensor_row("onesLike", "rt", torch.ones_like)
tensor_row("eye", "rii", lambda rows, columns: torch.eye(rows, columns if columns > 0 else rows))
tensor_row("range", "raaa", _steps)
tensor_row("arange", "raaa", lambda first, end, step: torch.arange(first, end, step, dtype=torch.float64))
tensor_row("linspace", "rvvi", lambda first, last, count: torch.linspace(first, last, count, dtype=torch.float64))
tensor_row("logspace", "rvvi", lambda first, last, count: torch.logspace(first, last, count, dtype=torch.float64))
tensor_row("reshape", "rtz")
tensor_row("diag tril triu", "rti")
tensor_row("cat", "rtti", lambda t, u, dimension: _join([t, u], dimension))
tensor_row("catArray", "rAii", lambda tensors, _, dimension: _join(tensors, dimension))

tensor_row("abs neg sign sqrt rsqrt exp expm1 log log1p log2 log10 sigmoid ceil floor trunc frac", "rt")
tensor_row("sin cos tan asin acos atan sinh cosh tanh erf erfc erfinv lgamma digamma", "rt")
tensor_row("round", "rt", lambda t: t.trunc() + t.sign() * (t.frac().abs() >= 0.5))  # halves go away from zero
tensor_row("cinv", "rt", torch.reciprocal)
tensor_row("add sub mul pow fmod remainder", "rtv")
tensor_row("div", "rtv", _divide)
tensor_row("tpow", "rvt", torch.pow)
tensor_row("add_scaled", "rtvv", lambda t, value, scale: t + value * scale)
tensor_row("sub_scaled", "rtvv", lambda t, value, scale: t - value * scale)
tensor_row("clamp", "rtvv")
tensor_row("cmaxValue", "rtv", torch.clamp_min)
tensor_row("cminValue", "rtv", torch.clamp_max)
tensor_row("lshift", "rtv", _shift)
tensor_row("rshift", "rtv", _unshift)
tensor_row("bitand", "rtv", torch.bitwise_and)
tensor_row("bitor", "rtv", torch.bitwise_or)
tensor_row("bitxor", "rtv", torch.bitwise_xor)

tensor_row("cadd", "rtve", lambda t, scale, u: t + scale * u)
tensor_row("csub", "rtve", lambda t, scale, u: t - scale * u)
tensor_row("cmul", "rte", torch.mul)
tensor_row("cdiv", "rte", _divide)
tensor_row("cpow", "rte", torch.pow)
tensor_row("cfmod", "rte", torch.fmod)
tensor_row("cremainder", "rte", torch.remainder)
tensor_row("cmax", "rte", torch.maximum)
tensor_row("cmin", "rte", torch.minimum)
tensor_row("clshift", "rte", _shift)
tensor_row("crshift", "rte", _unshift)
tensor_row("cbitand", "rte", torch.bitwise_and)
tensor_row("cbitor", "rte", torch.bitwise_or)
tensor_row("cbitxor", "rte", torch.bitwise_xor)
tensor_row("atan2", "rte")
tensor_row("lerp", "rtev")
tensor_row("addcmul", "rtvee", lambda t, scale, u, w: t + scale * u * w)
tensor_row("addcdiv", "rtvee", lambda t, scale, u, w: t + _divide(scale * u, w))

tensor_row("equal", "tt:i")
tensor_row("ltValue leValue gtValue geValue eqValue neValue", "Mtv")
tensor_row("ltValueT leValueT gtValueT geValueT eqValueT neValueT", "rtv")
tensor_row("ltTensor leTensor gtTensor geTensor eqTensor neTensor", "Mte")
tensor_row("ltTensorT leTensorT gtTensorT geTensorT eqTensorT neTensorT", "rte")

tensor_row("sumall", "t:a", lambda t: _wide(t).sum())
tensor_row("prodall", "t:a", lambda t: _wide(t).prod())
tensor_row("meanall", "t:a", lambda t: t.double().mean())
tensor_row("varall", "ti:a", lambda t, biased: t.double().var(correction=int(not biased)))
tensor_row("stdall", "ti:a", lambda t, biased: t.double().std(correction=int(not biased)))
tensor_row("normall", "tv:a", lambda t, power: t.double().norm(power))
tensor_row("minall", "t:v", torch.min)
tensor_row("maxall", "t:v", torch.max)
tensor_row("medianall", "t:v", torch.median)
tensor_row("logicalall logicalAndAll", "t:i", torch.all)
tensor_row("logicalany logicalAnyAll", "t:i", torch.any)
tensor_row("dot", "te:a", lambda t, u: (_wide(t) * _wide(u)).sum())
tensor_row("dist", "tev:a")
tensor_row("trace", "t:a")
tensor_row("sum", "rtii", lambda t, dimension, keep: t.sum(dimension, bool(keep)))
tensor_row("prod", "rtii", lambda t, dimension, keep: t.prod(dimension, bool(keep)))
tensor_row("mean", "rtii", lambda t, dimension, keep: t.mean(dimension, bool(keep)))
tensor_row("var", "rtiii", lambda t, dimension, biased, keep: t.var(dimension, not biased, bool(keep)))
tensor_row("std", "rtiii", lambda t, dimension, biased, keep: t.std(dimension, not biased, bool(keep)))
tensor_row("norm", "rtvii", lambda t, power, dimension, keep: t.norm(power, dimension, bool(keep)))
tensor_row("renorm", "rtviv")
tensor_row("cumsum cumprod", "rti")
tensor_row("histc", "rtivv")
tensor_row("max", "rItii", lambda t, dimension, keep: t.max(dimension, bool(keep)))
tensor_row("min", "rItii", lambda t, dimension, keep: t.min(dimension, bool(keep)))
tensor_row("median", "rItii", lambda t, dimension, keep: t.median(dimension, bool(keep)))
tensor_row("mode", "rItii", lambda t, dimension, keep: t.mode(dimension, bool(keep)))
tensor_row("kthvalue", "rItiii", lambda t, k, dimension, keep: t.kthvalue(k, dimension, bool(keep)))
tensor_row("sort", "rItii", lambda t, dimension, down: t.sort(dim=dimension, descending=bool(down), stable=True))
tensor_row("topk", "rItiiii", lambda t, k, dimension, largest, _: t.topk(k, dimension, bool(largest)))

tensor_row("nonzero", "It")
tensor_row("maskedSelect", "rtm", lambda t, mask: t[mask.reshape(t.shape)])
tensor_row("maskedFill", "tmv", lambda t, mask, value: t.masked_fill_(mask.reshape(t.shape), value))
tensor_row("maskedCopy", "tmt", lambda t, mask, source: t.masked_scatter_(mask.reshape(t.shape), source))
tensor_row("indexSelect", "rtil", lambda t, dimension, index: t.index_select(dimension, index.flatten()))
tensor_row("indexCopy", "tilt", lambda t, dimension, index, source: t.index_copy_(dimension, index.flatten(), source))
tensor_row("indexAdd", "tilt", lambda t, dimension, index, source: t.index_add_(dimension, index.flatten(), source))
tensor_row("indexFill", "tilv", lambda t, dimension, index, value: t.index_fill_(dimension, index.flatten(), value))
tensor_row("gather", "rtil")
tensor_row("scatter", "tilt", lambda t, dimension, index, source: t.scatter_(dimension, index, source))
tensor_row("scatterAdd", "tilt", lambda t, dimension, index, source: t.scatter_add_(dimension, index, source))
tensor_row("scatterFill", "tilv", lambda t, dimension, index, value: t.scatter_(dimension, index, value))
tensor_row("take", "rtl")
tensor_row("put", "tlti", lambda t, index, source, adds: t.put_(index, source, bool(adds)))

tensor_row("addmv", "rvtvtt", lambda beta, t, alpha, u, w: torch.addmv(t, u, w, beta=beta, alpha=alpha))
tensor_row("addmm", "rvtvtt", lambda beta, t, alpha, u, w: torch.addmm(t, u, w, beta=beta, alpha=alpha))
tensor_row("addr", "rvtvtt", lambda beta, t, alpha, u, w: torch.addr(t, u, w, beta=beta, alpha=alpha))
tensor_row("addbmm", "rvtvtt", lambda beta, t, alpha, u, w: torch.addbmm(t, u, w, beta=beta, alpha=alpha))
tensor_row("baddbmm", "rvtvtt", lambda beta, t, alpha, u, w: torch.baddbmm(t, u, w, beta=beta, alpha=alpha))
tensor_row("cross", "rtti", lambda t, u, axis: torch.cross(t, u, axis if axis >= 0 else t.shape.index(3)))
tensor_row("getri", "Ct", torch.linalg.inv)
tensor_row("gesv", "CCtt", lambda b, a: (torch.linalg.solve(a, b), torch.linalg.lu_factor(a)[0]))
tensor_row("potrf", "Cts", lambda a, half: torch.linalg.cholesky(a, upper=half == "U"))
tensor_row("potrs", "Ctts", lambda b, factor, half: torch.cholesky_solve(b, factor, upper=half == "U"))
tensor_row("qr", "Crt", torch.linalg.qr)

tensor_row("uniform", "tgdd", lambda t, low, high: t.uniform_(low, high))
tensor_row("normal", "tgdd", lambda t, mean, deviation: t.normal_(mean, deviation))
tensor_row("bernoulli", "tgd", lambda t, chance: t.bernoulli_(chance))
tensor_row("exponential", "tgd", lambda t, rate: t.exponential_(rate))
tensor_row("rand", "rgz", torch.rand)
tensor_row("randn", "rgz", torch.randn)
tensor_row("randperm", "rgi")
tensor_row("multinomial", "Igtii", lambda t, count, replaces: t.multinomial(count, bool(replaces)))


# BLAS. A pointer arrives as a function from sizes and strides to a tensor, and matrices are stored by columns.


def _matrix(at: Any, rows: int, columns: int, leading: int, form: str = "n") -> Any:
    return at((rows, columns), (1, leading) if form in "nN" else (leading, 1))


def _gemm(form_a: str, form_b: str, m: int, n: int, k: int, *rest: Any) -> None:
    alpha, a, lda, b, ldb, beta, c, ldc = rest
    _matrix(c, m, n, ldc).addmm_(_matrix(a, m, k, lda, form_a), _matrix(b, k, n, ldb, form_b), beta=beta, alpha=alpha)


def _gemv(form: str, m: int, n: int, *rest: Any) -> None:
    alpha, a, lda, x, x_step, beta, y, y_step = rest
    rows, columns = (m, n) if form in "nN" else (n, m)
    y((rows,), (y_step,)).addmv_(_matrix(a, rows, columns, lda, form), x((columns,), (x_step,)), beta=beta, alpha=alpha)


def _ger(m: int, n: int, alpha: float, x: Any, x_step: int, y: Any, y_step: int, a: Any, lda: int) -> None:
    _matrix(a, m, n, lda).addr_(x((m,), (x_step,)), y((n,), (y_step,)), alpha=alpha)


def _gemm_strided(form_a: str, form_b: str, m: int, n: int, k: int, *rest: Any) -> None:
    alpha, a, lda, a_step, b, ldb, b_step, beta, c, ldc, c_step, count = rest

    def batch(at: Any, step: int) -> Any:
        return lambda size, stride: at((count, *size), (step, *stride))

    left, right = _matrix(batch(a, a_step), m, k, lda, form_a), _matrix(batch(b, b_step), k, n, ldb, form_b)
    _matrix(batch(c, c_step), m, n, ldc).baddbmm_(left, right, beta=beta, alpha=alpha)


def pointer_to(address: int, dtype: Any, is_cuda: bool) -> Callable[..., Any]:
    return lambda size, stride: tensor_at(address, size, stride, dtype, is_cuda)


blas_row("gemm", "cciiivpipivpi", _gemm)
blas_row("gemv", "ciivpipivpi", _gemv)
blas_row("ger", "iivpipipi", _ger)
blas_row("gemmStridedBatched", "cciiivpiipiivpiii", _gemm_strided)
blas_row("dot", "ipipi:v", lambda n, x, x_step, y, y_step: x((n,), (x_step,)).dot(y((n,), (y_step,))))
