import csv
import io

for encoding in "cp1252", "iso8859-2", "shift_jis", "euc-kr", "gb18030", "big5", "utf-16", "utf-8-sig":
    data.decode(encoding, "replace").encode(encoding, "replace")
try:
    rows = list(csv.reader(io.StringIO(data.decode(errors="replace"), newline="")))
except csv.Error:
    rows = []
written = io.StringIO(newline="")
csv.writer(written).writerows(rows)
assert list(csv.reader(io.StringIO(written.getvalue(), newline=""))) == rows
