import torchvision
from torchvision.models import detection, resnet18

a = resnet18(True)
b = torchvision.models.vgg.vgg16(pretrained=False, num_classes=2)
c = detection.ssd300_vgg16(pretrained=args.resume, pretrained_backbone=True)
d = torchvision.models.segmentation.fcn_resnet50(pretrained=True)
e = torchvision.models.quantization.resnet18(pretrained=True, quantize=True)
