import math


def colours(values):
    import matplotlib.cm as cm

    return cm.get_cmap("viridis")(values), cm.get_cmap("gray")(math.pi)


def window(size):
    from scipy import signal

    return signal.hann(size)
