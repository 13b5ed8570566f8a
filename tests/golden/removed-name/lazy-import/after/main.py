import math


def colours(values):
    import matplotlib.cm as cm
    import matplotlib.pyplot

    return matplotlib.pyplot.get_cmap("viridis")(values), matplotlib.pyplot.get_cmap("gray")(math.pi)


def window(size):
    from scipy import signal

    return signal.windows.hann(size)
