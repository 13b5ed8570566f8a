def normalize(x, y):
    norms = x.norm(2, 1)
    if norms.dim() == 1:
        norms = norms.unsqueeze(1)
    return (
        norms.expand_as(x),
        x.sum(1, keepdim=True).expand_as(x),
        x.sum(1).unsqueeze(1).expand_as(x),
        x.mean(0).expand_as(x),
        x.mean().expand_as(x),
        x.sum(1).expand_as(y),
    )
