from itertools import batched, chain, islice, pairwise, zip_longest


class Pages:
    """Ends, or raises, and would go on if it were asked again."""

    def __init__(self, *items):
        self.items = list(items)

    def __iter__(self):
        return self

    def __next__(self):
        item = self.items.pop(0)
        if isinstance(item, type):
            raise item
        return item


def steps(iterator, count=4):
    found = []
    for _ in range(count):
        try:
            found.append(next(iterator, "end"))
        except (ValueError, TypeError) as error:
            found.append(type(error).__name__)
    return found


makers = [
    lambda source: islice(source, 3),
    lambda source: batched(source, 2),
    pairwise,
    lambda source: zip_longest("abc", source),
    lambda source: chain.from_iterable(map(lambda item: [item], source)),
]
for make in makers:
    print(steps(make(Pages(1, 2, StopIteration, 3, 4, 5, 6))))
    print(steps(make(Pages(1, ValueError, 3, 4, 5, 6))))
    print(steps(make(map(int, "1x3456"))))
print(list(zip_longest(Pages(1, StopIteration), "abc")))
print(steps(chain([1], 2, [3])))
print(steps(chain(map(int, "1x3"), [4])))
print(steps(zip(Pages(1, 2, 3), Pages(1, ValueError, 3), strict=True), 3))

unique = []
unique.extend(item for item in [1, 1, 2] if item not in unique)
try:
    unique.extend(int(text) for text in "3x")
except ValueError:
    print(unique)
