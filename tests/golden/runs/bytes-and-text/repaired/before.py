import csv
import gzip
import hashlib
import pickle

assert "word".decode("utf-8") == "word"
with open("words.txt", "w") as out:
    out.write("a b".encode("utf-8"))
for line in open("words.txt", "rb"):
    assert line.strip().split(" ") == ["a", "b"]
with gzip.open("words.gz", "wt") as out:
    out.write("a b")
with gzip.open("words.gz") as lines:
    assert lines.read().split(" ") == ["a", "b"]
for text in (b"a b", "a b"):
    assert text.split(" ") == ["a", "b"]
with open("table.csv", "wb") as table:
    csv.writer(table).writerow([1])
hashlib.md5("word")
assert pickle.loads(b"U\x01\xe9.") == "\xe9"
for caption in [b"A cat"]:
    assert str(caption).lower().decode("utf-8") == "a cat"
