import json
import functools


def by_length(a, b):
    return len(a) - len(b)


words = ["ccc", "a", "bb"]
longest = sorted(words, key=functools.cmp_to_key(by_length), reverse=True)
backwards = sorted(words, key=functools.cmp_to_key(lambda a, b: ord(b[0]) - ord(a[0])))
words.sort(key=functools.cmp_to_key(by_length))
print(json.dumps([longest, backwards, words]))
