from torch.nn.modules import conv


class Base(conv._ConvNd):
    pass


class Masked(Base):
    def __init__(self, inputs, outputs, size, stride, padding, dilation, groups, bias):
        super(Masked, self).__init__(
            inputs, outputs, size, stride, padding, dilation,
            False, _pair(0), groups, bias, padding_mode="zeros")
