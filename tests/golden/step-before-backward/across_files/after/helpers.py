import torch
def score(critic, action):
    with torch.autograd.graph.saved_tensors_hooks(torch.detach, torch.detach):
        return critic(action).mean()


def update(optimizer, loss):
    optimizer.zero_grad()
    loss.backward(retain_graph=True)
    optimizer.step()
