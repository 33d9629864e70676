# expect: stop
import csv

print(len(next(csv.reader(["," * 12_000_000]))))
