def show(*attempts):
    for attempt in attempts:
        try:
            print(ascii(attempt()))
        except Exception as error:
            print(type(error).__name__)


import collections, copy, csv, datetime, io, math, statistics, types
from fractions import Fraction

type Json = dict[str, Json] | list[Json] | Later
type Pair[T] = tuple[T, T]
type Totals = collections.Counter[str]
print(Json.__name__, Pair.__name__, "\N{LATIN SMALL LETTER THORN}\N{greek small letter pi}")
print(collections.Counter[str]("aab"), collections.defaultdict[str, int](int)["a"], collections.OrderedDict[str, int]() == {})
for value in (Fraction(1, 3), Fraction(-2500001, 8), Fraction(0), Fraction(5, 2), Fraction(-1, 70000), Fraction(9999995, 10)):
    for spec in ("", ">12", "*=+14,", "#", ".2f", "z.1f", "015,.3f", "#.0f", ".3e", "E", "g", ".3g", "#.8G", ".1%", "^12.0e", "_f"):
        print(format(value, spec), end="|")
    print()
show(lambda: format(Fraction(1, 3), ".2"), lambda: format(Fraction(1, 3), "d"), lambda: Fraction("1 / 2"))
show(lambda: statistics.quantiles([5]), lambda: statistics.quantiles([]), lambda: statistics.geometric_mean([0, 2]))
show(lambda: statistics.correlation([1, 2, 2, 9], [1, 4, 3, 5], method="ranked"))
show(lambda: math.sumprod([1, 2], [3, 4]), lambda: math.sumprod([0.1] * 10, [1] * 10), lambda: math.sumprod([1], []))
show(lambda: math.fma(0.1, 10, -1), lambda: math.fma(math.inf, 0, 1), lambda: "aaa".replace("a", "b", count=1))
show(lambda: copy.replace(types.SimpleNamespace({"a": 1}, b=2), b=3), lambda: copy.replace(datetime.date(2024, 1, 2), day=3))
for quoting in (csv.QUOTE_STRINGS, csv.QUOTE_NOTNULL):
    out = io.StringIO()
    csv.writer(out, quoting=quoting).writerow(["a", "", None, 1.5])
    print(repr(out.getvalue()), list(csv.reader(['"a","",,1.5'], quoting=quoting)))
