# expect: stop
import itertools


class Bag:
    pass


bag = Bag()
for n in itertools.count():
    setattr(bag, f"name{n}", n)
