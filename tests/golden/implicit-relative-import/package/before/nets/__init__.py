from resnet import resnet
from factory import (
    build,  # the entry point
)
