import json

import settings
from nets import build
from nets.tool import scale

print json.dumps([build(), settings.SLOPE, scale()])
