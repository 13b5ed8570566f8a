import torch


def report(output, target):
    correct = output.argmax(1).eq(target).sum()
    print("accuracy: {:.0f}%".format(100 * correct / len(target)))
    share = 100 * correct / len(target)
    print(f"{share}")
    return correct / 2
