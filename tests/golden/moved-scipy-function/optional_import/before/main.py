try:
    import scipy.misc
except ImportError:
    pass


def total(scores):
    return scipy.misc.logsumexp(scores)
