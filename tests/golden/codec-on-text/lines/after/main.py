import hashlib

for line in open(path).readlines():
    word = line.split()[0]
    name = line.decode("gbk")
    print(word)
    plain = word.encode("ascii", "ignore").decode("ascii").split(" ")
    both = word.encode("utf8")
    print("%s" % both, hashlib.md5(both))
    joined = " ".join([part for part in parts])
