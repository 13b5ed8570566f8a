from utils import *

model = torch.nn.Linear(2, 1)
score = model(Variable(torch.ones(2), volatile=True))
print(score)
