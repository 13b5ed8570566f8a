from torchvision import transforms
from torchvision.models.utils import load_state_dict_from_url
from torchvision.transforms import *

steps = [transforms.Scale(256), RandomSizedCrop(224), Scale((64, 64)), transforms.Scale((128, 256))]
