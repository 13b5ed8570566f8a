from torch.autograd import Variable


def step(model, inputs, learns):
    result = model(inputs)
    if learns:
        result.sum().backward()
    return result


def validate(model, inputs):
    return step(model, Variable(inputs, volatile=True), False)


def test(model, inputs):
    return step(model, Variable(inputs, volatile=True), False)
