import torchvision
from torchvision.models import detection, resnet18

a = resnet18(weights="IMAGENET1K_V1")
b = torchvision.models.vgg.vgg16(weights=None, num_classes=2)
c = detection.ssd300_vgg16(weights="COCO_V1" if args.resume else None, weights_backbone="IMAGENET1K_FEATURES")
d = torchvision.models.segmentation.fcn_resnet50(weights="COCO_WITH_VOC_LABELS_V1")
e = torchvision.models.quantization.resnet18(pretrained=True, quantize=True)
