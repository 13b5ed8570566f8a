def gan_loss(D, x, real):
    if not real:
        x = x.detach()
    return D(x).sum()


def train_d(D, opt, real, fake):
    opt.zero_grad()
    (gan_loss(D, real, True) - gan_loss(D, fake, False)).backward()
    opt.step()


def train_g(D, opt, fake):
    opt.zero_grad()
    (-D(fake)).sum().backward()
    opt.step()
