import torch
import torch.nn.functional as F


def hits(scores, labels):
    _, best = torch.max(scores, 1)
    return (best == labels).sum(), torch.max(scores, 1)[1].eq(labels).sum()


def returns(values, rewards, alive):
    return rewards + alive * torch.max(values, 1)[0]


def error(left, right, wanted, criterion):
    distance = torch.sum((left - right) ** 2, 1)
    return F.mse_loss(distance, wanted), criterion(torch.norm(left, 2, 1), wanted)


def kept(counts, floor):
    table = torch.ones(4, 3)
    column = table.sum(1) * torch.rand(4, 1)
    shares = counts / (torch.sum(counts, 1) + floor).expand_as(counts)
    return column, shares, torch.mean(counts, 1) * 0.5, counts.gather(1, torch.max(counts, 1)[1])


def angles(points, offsets):
    across, up = torch.sum(points[0], 2), torch.sum(points[1], 2)
    length = torch.sqrt(across**2 + up**2) + 1e-5
    near, far = torch.sum(points[2], 2), torch.sum(points[3], 2)
    return torch.cat([across / length, up / length], 2), near + far, far + offsets


def products(table, out):
    columns, rows = torch.sum(table, 0), torch.sum(table, 1)
    out[:, 0] = torch.mean(table, 1)
    return columns.dot(columns), torch.dot(rows, rows), rows.t()
