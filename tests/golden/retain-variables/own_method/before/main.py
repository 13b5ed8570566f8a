import torch


class StyleLoss(torch.nn.Module):
    def backward(self, retain_variables=True):
        self.loss.backward(retain_graph=retain_variables)


StyleLoss().backward(retain_variables=False)
