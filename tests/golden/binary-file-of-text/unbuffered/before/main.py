import csv, io
with io.open('o.csv', 'wb') as f:
    csv.writer(f).writerow(['a', 1])
with io.open('o.csv', mode='rb', buffering=0) as f:
    print(list(csv.reader(f)))
