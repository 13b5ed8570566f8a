import compat, torch
def names(v):
    return [v] if isinstance(v, basestring) else list(v)
w = torch.ones(2, requires_grad=True)
for i in xrange(2):
    (w * long(i + 1.5)).sum().backward()
print(w.grad, names("abc"), names(b"abc"), unicode(3))
