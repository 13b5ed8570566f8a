def decay(epoch):
    return 0.5 ** (epoch // 2)
