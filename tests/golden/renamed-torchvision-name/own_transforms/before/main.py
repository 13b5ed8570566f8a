import transforms

steps = [transforms.Scale(256)]
