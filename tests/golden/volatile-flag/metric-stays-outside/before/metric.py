def recall(found, kind):
    right = 0
    for label in found:
        if label == kind:
            right += 1
    return right, right / len(found)
