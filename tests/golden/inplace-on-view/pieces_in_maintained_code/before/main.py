def rescale(targets, stride):
    labels, boxes = targets.split((1, 4), dim=2)
    boxes /= stride
    return labels, boxes
