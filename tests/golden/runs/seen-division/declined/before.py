from __future__ import division

import json

assert json.loads("7") / 2 == 3
