def freeze(model):
    for parameter in model.parameters():
        parameter.requires_grad = False
    model.embedding.weight.requires_grad = False
