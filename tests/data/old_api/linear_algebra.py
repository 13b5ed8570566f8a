"""Runs on PyTorch 1.0.1 with LAPACK, which printed linear_algebra.json."""
import json

import torch
from torch import gesv, potri


def plain(value):
    if isinstance(value, (tuple, list)):
        return [plain(each) for each in value]
    return value.tolist()


def gradient(function, at):
    leaf = at.clone().requires_grad_()
    result = function(leaf)
    (result * torch.arange(1.0, result.numel() + 1).view(result.shape)).sum().backward()
    return leaf.grad


def hidden(value):
    """Keeps the value's rank from the analysis."""
    return eval("value")


A = torch.tensor([[1.0, 2.0], [3.0, 1.0]])
B = torch.tensor([[1.0, 4.0], [2.0, 0.5]])
S = torch.tensor([[4.0, 2.0], [2.0, 3.0]])
lopsided = torch.tensor([[4.0, 2.0], [-1.0, 3.0]])
rotation = torch.tensor([[0.5, -2.0, 0.1], [1.0, 0.5, 0.3], [0.2, 0.0, 2.0]])
tall = torch.tensor([[1.0, 2.0], [3.0, 1.0], [0.0, 5.0]])
v, w = torch.tensor([1.0, 2.0]), torch.tensor([1.0, 2.0, 4.0])
batch = torch.stack([A, S])
log = {}

log["gesv pair"] = torch.gesv(B, A)
log["gesv first"] = B.gesv(A)[0]
log["gesv imported"] = gesv(B, A)[0]
log["gesv matrix against a batch"] = torch.gesv(B, batch)[0]
log["gesv batch"] = torch.gesv(batch, batch.flip(0))[0]
log["gesv gradient"] = gradient(lambda a: torch.gesv(hidden(B), a)[0], A)
solver = torch.gesv
log["gesv as a value"] = solver(B, A)[0]
draws = [A, B]
log["gesv order"] = torch.gesv(draws.pop(), draws.pop())[0]

for upper in (True, False):
    factor = torch.potrf(lopsided, upper)
    log["potrf %s" % upper] = factor
    log["potrs %s" % upper] = [torch.potrs(B, factor, upper), v.potrs(factor, upper=upper)]
    log["potri %s" % upper] = potri(factor, upper)
    log["potrf gradient %s" % upper] = gradient(lambda a: a.potrf(upper), S)
    values, vectors = torch.symeig(lopsided, True, upper)
    log["symeig %s" % upper] = [values, vectors.abs(), torch.symeig(lopsided, upper=upper)[0]]
    log["symeig gradient %s" % upper] = gradient(lambda a: torch.symeig(a, eigenvectors=True, upper=upper)[0], S)
    log["trtrs %s" % upper] = [torch.trtrs(B, A, upper), torch.trtrs(v, A, upper, transpose=True)]
log["potrf of a product"] = gradient(lambda x: torch.potrf(x.t().mm(x) + 0.1 * torch.eye(2)), tall)
log["symeig of a product"] = gradient(lambda x: torch.symeig(x.t().mm(x), True)[1].abs(), tall)
gram = A.t().mm(A)
gram.requires_grad_()
torch.potrf(gram).sum().backward()
log["potrf of a product that is a leaf"] = gram.grad
log["symeig without vectors"] = lopsided.symeig()
log["trtrs flags"] = [torch.trtrs(B, A)[0], B.trtrs(A, False, True, True)[0], torch.trtrs(B, A, transpose=True)[0]]
log["trtrs gradient"] = gradient(lambda a: torch.trtrs(B, a)[0], A)

factors = batch.btrifact()
log["btrifact"] = [factors, torch.btrifact(batch, pivot=True), batch.btrifact_with_info()]
log["btrisolve"] = [B.btrisolve(*factors), torch.btrisolve(batch.flip(0), factors[0], factors[1]).view(-1)]
log["btriunpack"] = [torch.btriunpack(*factors), torch.btriunpack(*factors, unpack_data=False)[0]]

values, vectors = torch.eig(rotation, eigenvectors=True)
log["eig"] = [values, vectors.abs(), vectors[:, 0] * vectors[:, 1], rotation.eig()[0], torch.eig(A)]
log["gels"] = [torch.gels(w, tall), w[:, None].gels(tall), torch.gels(B, tall.t()), torch.gels(B, A)[0]]
log["matrix_rank"] = [torch.matrix_rank(A), torch.matrix_rank(A, 2.0), torch.matrix_rank(S, tol=5.0, symmetric=True)]

log["qr"] = [torch.qr(tall), tall.qr()]
log["cholesky"] = [torch.cholesky(S), torch.cholesky(S, True), S.cholesky(upper=True)]
log["ger"] = [torch.ger(v, w), v.ger(w)]
log["chain_matmul"] = torch.chain_matmul(tall, A, B)

print(json.dumps({name: plain(value) for name, value in log.items()}, sort_keys=True))
