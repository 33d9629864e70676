# expect: either
from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Link:
    rest: object


a = None
for _ in range(30_000):
    a = Link(a)
print(hash(a), a < Link(a), len(repr(a)))
print("done")
