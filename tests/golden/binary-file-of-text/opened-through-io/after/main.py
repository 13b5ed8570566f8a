import csv, io
with io.open("x.csv", "w", newline="") as f:
    csv.writer(f).writerow([1, 2])
print("ok")
