import hashlib

text = open(path, "rb").read().decode("utf-8")
hashlib.md5(text.encode("utf-8"))
open(path, "wb").write(text.encode("utf-8") + b"\n")
print(model.encode("a sentence") + " ", line.decode("utf-8"))
for line in open(path):
    if isinstance(line, bytes):
        line = line.decode("utf-8")
