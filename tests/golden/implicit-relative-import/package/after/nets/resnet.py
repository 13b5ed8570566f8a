DEPTH = 18


def resnet():
    return "resnet"
