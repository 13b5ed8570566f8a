from torch.autograd import Variable


def step(model, criterion, images, labels, training):
    inputs = Variable(images)
    targets = Variable(labels)
    if not training:
        inputs.volatile = True
        targets.volatile = True
    loss = criterion(model(inputs), targets)
    if training:
        loss.backward()
