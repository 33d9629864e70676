def show(*calls):
    for call in calls:
        try:
            print(repr(call()))
        except Exception as error:
            print(type(error).__name__, error)


class Point:
    x = 3

    def __format__(self, spec):
        return f"<{spec}>"

    def __str__(self):
        return "point"


print("{} {} {!r:>5} {:{}.{}f} {{}}".format(1, None, "a", 2.5, 6, 2), "{1}{0}{1}".format("a", "b"))
print("{p.x} {p:abc} {p!s} {d[k]} {l[0]:03} {d[1]}".format(p=Point(), d={"k": "v", 1: 2}, l=[7]))
print("{a}".format_map({"a": 1}), format(True), format(True, "5"), format(2**70, "_x"), format(-(10**25), "+040,"))
print(f"{1234:08,} {-0.001:z.1f} {255:#06x} {65:c} {1e100:,.0f} {0.5:.0f} {1.5:.0f} {2.675:.2f} {1e16:10} {5:.1%}")
print("%5s|%-5d|%05.1f|%+x|%#o|%c|%%|%.2s|%*d|%.3d|%r|%a" % ("é", 3, 2.55, 255, 8, 97, "abc", 4, 1, 5, "é", "é"))
print("%(a)s %(b)05d" % {"a": Point(), "b": 2.9}, "%s" % [1], "%s" % ((1, 2),), "%s" % {"a": 1}, "x" % {})
show(
    lambda: "{} {}".format(1),
    lambda: "{a}".format(),
    lambda: "{0} {}".format(1),
    lambda: "{".format(),
    lambda: "}".format(),
    lambda: "{0".format(1),
    lambda: "{!x}".format(1),
    lambda: format("a", "d"),
    lambda: format("a", "+"),
    lambda: format(1.5, "d"),
    lambda: format(1, ".2"),
    lambda: format(1, "5.2fx"),
    lambda: format(None, ">5"),
    lambda: format([], ""),
    lambda: "%d" % "a",
    lambda: "%x" % 1.5,
    lambda: "%f" % "a",
    lambda: "%s %s" % (1,),
    lambda: "%s" % (1, 2),
    lambda: "%y" % 1,
    lambda: "100%" % (),
    lambda: "%(a)s" % (1,),
    lambda: "%(a)s" % {},
)
