import csv
import gzip
import hashlib
import pickle
import os

assert "word" == "word"
with open("words.txt", "w") as out:
    out.write("a b")
for line in open("words.txt", "r"):
    assert line.strip().split(" ") == ["a", "b"]
with gzip.open("words.gz", "wt") as out:
    out.write("a b")
with gzip.open("words.gz", mode="rt") as lines:
    assert lines.read().split(" ") == ["a", "b"]
for text in (b"a b", "a b"):
    assert os.fsdecode(text).split(" ") == ["a", "b"]
with open("table.csv", "w") as table:
    csv.writer(table).writerow([1])
hashlib.md5("word".encode())
assert pickle.loads(b"U\x01\xe9.", encoding="latin1") == "\xe9"
for caption in [b"A cat"]:
    assert str(caption.decode()).lower() == "a cat"
