from utils import *

model = torch.nn.Linear(2, 1)
with torch.no_grad():
    score = model(Variable(torch.ones(2)))
print(score)
