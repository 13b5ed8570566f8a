from torch import nn


class Decoder(nn.Module):
    def forward(self, x):
        return self.upsample(x)


HANDLERS = {nn.functional.upsample: resize, nn.functional.interpolate: resize}
