try:
    import scipy.special
    import scipy.misc
except ImportError:
    pass


def total(scores):
    return scipy.special.logsumexp(scores)
