import io
import torch
from torch.autograd import Variable


class Agent(torch.nn.Linear):
    def act(self, state):
        return self(state), 0


saved = io.BytesIO()
torch.save(Agent(3, 2), saved)
saved.seek(0)
agent = torch.load(saved, weights_only=False)
state = torch.ones(1, 3)
with torch.no_grad():
    value, action = agent.act(Variable(state))
print("graph built (0.3: False):", value.requires_grad)
