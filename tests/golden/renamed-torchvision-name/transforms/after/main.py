from torchvision import transforms
from torch.hub import load_state_dict_from_url
from torchvision.transforms import *

steps = [transforms.Resize(256), RandomResizedCrop(224), Resize((64, 64)), transforms.Scale((128, 256))]
