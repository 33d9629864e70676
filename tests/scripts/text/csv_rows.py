import csv
import io


def show(*calls):
    for call in calls:
        try:
            print(repr(call()))
        except Exception as error:
            print(type(error).__name__, error)


text = 'a,b\r\n1,"x, ""y""\nz"\n\n é,"q"r,\n"open'
rows = csv.reader(io.StringIO(text, newline=""))
print([(row, rows.line_num) for row in rows])
print(list(csv.reader(["a; b;'c;d'", r"e\;f"], delimiter=";", quotechar="'", escapechar="\\", skipinitialspace=True)))
print(list(csv.reader(['1,"2",,3.5'], quoting=csv.QUOTE_NONNUMERIC)), list(csv.reader(['"a"'], quoting=csv.QUOTE_NONE)))
records = csv.DictReader(["a,b", "1", "", "1,2,3"], restkey="more", restval="-")
print(records.fieldnames, list(records), records.line_num)
row = ["a b", 'q"', "x,y", "l\n", None, 1.5, 2, True, ""]
for options in ({}, {"quoting": 1}, {"quoting": 2}, {"quoting": 3, "escapechar": "\\"}, {"dialect": "excel-tab"}):
    out = io.StringIO()
    csv.writer(out, **options).writerows([row, [], iter("ab")])
    print(repr(out.getvalue()))
out = io.StringIO()
writer = csv.DictWriter(out, ["a", "b"], restval="?", lineterminator="\n")
writer.writeheader()
print(writer.writerow({"a": 1}), csv.writer(out).writerow([""]), repr(out.getvalue()))
for sample in ("name;age\nAnn;3\nBo;41\n", '"a,1"|"b"\n"c"|"d"\n', "1\t2\n3\t4\n", "x, y\n1, 2\n3, 4\n"):
    dialect = csv.Sniffer().sniff(sample)
    print(repr(dialect.delimiter), dialect.skipinitialspace, csv.Sniffer().has_header(sample))
show(
    lambda: writer.writerow({"c": 1}),
    lambda: csv.writer(out, quoting=csv.QUOTE_NONE).writerow([","]),
    lambda: csv.writer(out).writerow(1),
    lambda: list(csv.reader(['"a"b'], strict=True)),
    lambda: list(csv.reader(["x" * 131073])),
    lambda: csv.reader([], delimiter="ab"),
    lambda: csv.reader([], "nope"),
    lambda: csv.Sniffer().sniff("a\nb\n", ",;"),
)
