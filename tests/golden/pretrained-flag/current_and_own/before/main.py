import pretrainedmodels
import torchvision

a = torchvision.models.resnet18(weights=None)
b = pretrainedmodels.resnet18(pretrained='imagenet')
