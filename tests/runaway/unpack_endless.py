# expect: stop
import itertools

first, *rest = itertools.count()
