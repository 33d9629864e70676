# The library asks a script's object for an iterator once, and needs only `__next__` of that.
import functools
import itertools


class Steps:
    def __init__(self):
        self.n = 0

    def __next__(self):
        self.n += 1
        if self.n > 3:
            raise StopIteration
        return self.n


class Bare:
    def __iter__(self):
        return Steps()


class Restarting(Steps):
    def __iter__(self):
        self.n = 0
        return self


for kind in (Bare, Restarting):
    print(list(zip(kind(), kind())), list(enumerate(kind())), list(map(str, kind())))
    print(min(kind()), max(kind(), key=lambda n: -n), functools.reduce(lambda a, b: a + b, kind()))
    print(list(itertools.accumulate(kind())), list(itertools.islice(kind(), 1, None)))
    print([key for key, _ in itertools.groupby(kind())])
    print(list(itertools.zip_longest(kind(), "ab")))
