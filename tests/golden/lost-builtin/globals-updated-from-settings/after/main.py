import json
def load(path):
    globals().update(json.loads(path))
def conv(x, kind):
    if kind == 'float':
        return float(x)
    if kind == 'long':
        return int(x)
print(conv('3', 'long'))
