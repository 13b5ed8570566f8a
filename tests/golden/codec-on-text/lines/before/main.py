import hashlib

for line in open(path).readlines():
    word = line.split()[0].decode("utf-8")
    name = line.decode("gbk")
    print(word.encode("utf-8"))
    plain = word.encode("ascii", "ignore").split(" ")
    both = word.encode("utf8")
    print("%s" % both, hashlib.md5(both))
    joined = " ".join([part.encode("utf-8") for part in parts])
