from torchvision import transforms as T
from PIL import Image

HALF = [0.5] * 3
steps = [T.Grayscale(), T.ToTensor()]
steps.append(T.Normalize(HALF, HALF))
print(T.Compose(steps)(Image.new("RGB", (1, 1))).tolist())
