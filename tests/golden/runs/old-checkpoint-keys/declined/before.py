import torch

model = torch.nn.Linear(1, 1)
model.load_state_dict({"module." + key: value for key, value in model.state_dict().items()})
