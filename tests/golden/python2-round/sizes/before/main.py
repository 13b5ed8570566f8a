import json


def strongest(scores, share):
    count = int(round(len(scores) * share))
    return sorted(scores, reverse=True)[:count]


whole = range(int(round(len("abc"))))
print json.dumps([strongest([1, 2, 3, 4, 5], 0.5), strongest([1, 2, 3], 0.4), len(whole), int(round(-1.25))])
