import yaml
from torch.optim.lr_scheduler import ReduceLROnPlateau
from torchvision import utils

plateau = ReduceLROnPlateau(optimizer, "min", 0.1, 10, 1e-3)
utils.save_image(samples, "a", "png")
options = yaml.load(text, yaml.SafeLoader)
features = unknown.drop("label", 1)
