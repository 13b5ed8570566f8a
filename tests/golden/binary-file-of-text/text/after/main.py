import csv
import gzip
import json
import struct

rows = list(csv.reader(open(path, "r", newline="")))
with open(path, "w") as target:
    json.dump(rows, target)
log = open(path, mode="a")
log.write("epoch %d\n" % epoch)
log.close()
with gzip.open(path, "rt") as source:
    for number, line in enumerate(source):
        label, words = line.rstrip().split("\t")
with open(path, "wb") as mixed:
    mixed.write("P5\n")
    mixed.write(struct.pack("B", 1))
