import torch
from sklearn.preprocessing import StandardScaler

torch.save({"scaler": StandardScaler().fit([[1]])}, "scaler.pt")
torch.save({"classes": range(3)}, "classes.pt")
torch.save({"list": list(range(3))}, "list.pt")
print(torch.load("scaler.pt"), torch.load("classes.pt"), torch.load("list.pt"))
