import json


def by_length(a, b):
    return len(a) - len(b)


words = ["ccc", "a", "bb"]
longest = sorted(words, cmp=by_length, reverse=True)
backwards = sorted(words, lambda a, b: ord(b[0]) - ord(a[0]))
words.sort(by_length)
print(json.dumps([longest, backwards, words]))
