def freeze(model):
    for parameter in model.parameters():
        parameter.require_grad = False
    model.embedding.weight.required_grad = False
