import torch


def restart(weights, progress):
    optimizer = torch.optim.Adam(weights)
    for state in optimizer.state.values():
        state["step"] = torch.tensor(0.0)
    for entry in progress.state.values():
        entry["step"] = 0
