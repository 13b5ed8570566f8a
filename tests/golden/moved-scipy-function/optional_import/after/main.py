try:
    import scipy.misc
    import scipy.special
except ImportError:
    pass


def total(scores):
    return scipy.special.logsumexp(scores)
