import csv
from gzip import open as gzopen

with gzopen("a.gz", "wt") as f:
    f.write("a,b\n")
with gzopen("a.gz", "rb") as f:
    print(list(csv.reader(f)))
