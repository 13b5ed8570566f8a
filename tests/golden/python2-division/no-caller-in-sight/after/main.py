import json

import layers

ARGUMENTS = json.loads("[5, 7, 9, 11]")
results = [layers.subclasses(*ARGUMENTS + [0.5]), layers.containers(*ARGUMENTS + [0.5])]
print(json.dumps(results + [layers.silent(*ARGUMENTS + [[5.5, 11.0]])]))
