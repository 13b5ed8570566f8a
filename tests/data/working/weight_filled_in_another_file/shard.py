def gather_all(module):
    for name, p in module.named_parameters():
        p.data.fill_(3)
