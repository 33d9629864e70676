def attempt(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


items = [3, 1, 2]
items.append(4)
items.extend(n * 2 for n in range(2))
items.extend(items)
items.insert(-100, "first")
items.insert(100, "last")
items.insert(-1, "late")
print(
    items, items.pop(), items.pop(0), items.pop(-2), items.count(2), items.index(2, 3), items.index(4, -9, -1)
)
items.remove(3)
items.reverse()
twin = items.copy()
items.clear()
print(items, twin, list("ab"), list({1: 2}), list(), tuple([1]), tuple(), (1, 2, 1).count(1), (1, 2).index(2))
attempt(lambda: [].pop())
attempt(lambda: [1].pop(3))
attempt(lambda: [1].remove(2))
attempt(lambda: [1].index("a"))
attempt(lambda: (1,).index(2))
attempt(lambda: list(3))
attempt(lambda: [].insert("a", 1))
span = range(2, 20, 3)
print(
    span,
    range(3),
    span.start,
    span.stop,
    span.step,
    span.index(8),
    span.count(8),
    span.count(9),
    list(range(5, 0, -2)),
)
attempt(lambda: range(1, 2, 0))
attempt(lambda: range(1.5))
attempt(lambda: span.index(9))
cut = slice(1, None, -1)
print(
    cut,
    slice(3),
    cut.start,
    cut.stop,
    cut.step,
    cut.indices(5),
    slice(-9, 9).indices(4),
    "abcdef"[slice(1, 5, 2)],
)


class Stack(list):
    def __init__(self, name, items=()):
        super().__init__(items)
        self.name = name


class Pair(tuple):
    def __new__(cls, a, b):
        return super().__new__(cls, (a, b))


stack = Stack("s", [2, 1])
stack.append(0)
stack.sort()
print(stack, stack.name, type(stack.copy()).__name__, Pair(1, 2), type(Pair(1, 2)).__name__)
