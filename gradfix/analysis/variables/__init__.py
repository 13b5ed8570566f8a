"""What `torch.autograd.Variable` did: the graph that it cut, and the graph that its `volatile` flag never built."""
