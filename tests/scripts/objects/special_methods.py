class Vector:
    def __init__(self, *parts):
        self.parts = list(parts)

    def __repr__(self):
        return f"Vector{tuple(self.parts)}"

    def __eq__(self, other):
        return isinstance(other, Vector) and self.parts == other.parts

    def __hash__(self):
        return hash(tuple(self.parts))

    def __lt__(self, other):
        return self.parts < other.parts

    def __add__(self, other):
        if not isinstance(other, Vector):
            return NotImplemented
        return Vector(*[a + b for a, b in zip(self.parts, other.parts)])

    def __radd__(self, other):
        return self if other == 0 else NotImplemented

    def __len__(self):
        return len(self.parts)

    def __getitem__(self, index):
        return self.parts[index]

    def __format__(self, spec):
        return "/".join(format(part, spec) for part in self.parts)

    def __call__(self, scale=1):
        return [part * scale for part in self]


a, b = Vector(1, 2), Vector(3, 4)
print(a + b, sum([a, b]), sorted([b, a]), max(a, b), b > a, a != b, bool(Vector()), f"{a:03d} {b!r:>14}")
print({a: 1, b: 2}[Vector(3, 4)], len({a, Vector(1, 2), b}), [b, a].index(Vector(1, 2)), 2 in a, a[::-1], a(scale=3))
print([[a], {"k": (b,)}], list(reversed(a)), [*a, *b], dict([a]), "%s %r" % (a, b))
for bad in (lambda: a + 1, lambda: -a, lambda: a <= b, lambda: a.missing, lambda: Vector.missing):
    try:
        bad()
    except (TypeError, AttributeError) as error:
        print(type(error).__name__, error)


class Countdown:
    def __init__(self, start):
        self.left = start

    def __iter__(self):
        return self

    def __next__(self):
        if not self.left:
            raise StopIteration
        self.left -= 1
        return self.left


counter = Countdown(6)
first, second = Countdown(2)
print(next(counter), list(zip(counter, "ab")), [*counter], next(counter, "end"), first, second)


class Settings(dict):
    def __missing__(self, key):
        return f"<{key}>"

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    def __setitem__(self, key, value):
        super().__setitem__(key.lower(), value)


settings = Settings(a=1)
settings["B"] = 2
print(settings, settings.b, settings.c, hasattr(settings, "_x"), "{a}{z}".format_map(settings), {**settings})


class Base:
    made = 0
    kinds = []

    def __init_subclass__(cls, tag="", **rest):
        super().__init_subclass__(**rest)
        Base.kinds.append(tag or cls.__name__)

    def __init__(self, size, unit="m"):
        Base.made += 1
        self._size, self.unit = size, unit

    @property
    def size(self):
        return self._size

    @size.setter
    def size(self, value):
        self._size = max(value, 0)

    @classmethod
    def unit_sized(cls):
        return cls(1)

    def describe(self):
        return f"{type(self).__name__} {self.size}{self.unit}"


class Child(Base, tag="child"):
    def describe(self):
        return super().describe().upper()


child = Child.unit_sized()
child.size -= 5
print([each.describe() for each in (child, Base(2), child, Base(3, "km"))], Base.made, Base.kinds, vars(child))
child.describe = lambda: "shadowed"
Base.describe = lambda self: "patched"
print([each.describe() for each in (child, Base(2), Child(1))])
