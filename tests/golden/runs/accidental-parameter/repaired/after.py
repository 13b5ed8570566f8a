import torch

layer = torch.nn.Linear(2, 1)
raw = layer._parameters.pop("weight")
for training in (False, True):
    setattr(layer, "weight", torch.nn.functional.dropout(raw, 0.5, training).clone())
    layer(torch.ones(2)).backward()
assert list(layer.state_dict()) == ["bias"] and raw.grad.min() >= 1
