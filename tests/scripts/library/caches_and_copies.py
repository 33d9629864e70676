# What lru_cache counts and keeps, what deepcopy shares, and exact sums.
import copy
import statistics
from collections import OrderedDict
from datetime import date
from decimal import Decimal
from functools import cache, lru_cache


@cache
def paths(right, down):
    return 1 if not right or not down else paths(right - 1, down) + paths(right, down - 1)


@lru_cache(maxsize=3)
def square(n):
    print("computing", n)
    return n * n


@cache
def odd(*given, **named):
    print("odd", given, named)
    if given == ("fail",):
        raise KeyError(given)
    return [given]


@cache
def forgetful(n):
    forgetful.cache_clear()
    return 1 // n


print(paths(12, 9), paths.cache_info(), paths(12.0, 9), paths(right=1, down=1), paths.cache_info())
paths.cache_clear()
print(paths(2, 2), paths.cache_info())
print([square(n) for n in (1, 2, 3, 1, 1, 4, 2, 1, 3, 4, 4, 1)], square.cache_info())
for _ in range(2):
    for given in ((), (1,), ((1,),), (1, 2), ((1, 2),), ("a",), (None,), ("fail",), ([],)):
        try:
            odd(*given)
        except (KeyError, TypeError) as error:
            print(type(error).__name__)
    print(odd(1) is odd(1), odd(1, 2) is odd((1, 2)), odd() is odd(), odd(1, k=2) is odd(1, k=2))
print(odd.cache_info())
for n in (1, 1, 0, 0):
    try:
        print(forgetful(n), forgetful.cache_info())
    except ZeroDivisionError:
        print(forgetful.cache_info())


class Shop:
    @lru_cache(maxsize=None)
    def price(self, n):
        return [n]


shop = Shop()
print(shop.price(1) is shop.price(1), Shop().price(1) is shop.price(1))

inner, pair = [1], (1, "a")
data = {"a": inner, "b": inner, pair: [pair, date(2025, 1, 1), Decimal(1), b"x", 2**70], "gone": 0}
del data["gone"]
data["self"] = data
for original in (data, {**data, "set": {1}}, {**data, "holder": ([inner],)}, {**data, "shop": shop}):
    twin = copy.deepcopy(original)
    twin["a"].append(2)
    print(inner, twin["b"], twin[pair], twin[pair][0] is pair, twin["self"]["self"] is twin["self"], twin["self"] is data, list(twin))
deep = []
for _ in range(60):
    deep = [deep]
print(str(copy.deepcopy(deep)) == str(deep), copy.copy(data)["a"] is inner, copy.copy({1}), copy.copy(inner) is inner)

recent = OrderedDict.fromkeys(["a", (1, 2), None, 2.5, 3])
for key in ("a", None, (1, 2), 3.0):
    recent.move_to_end(key)
recent.move_to_end(key="a", last=False)
print(list(recent))
for values in ([1, 2, 4], [0.1] * 9 + [7], [1e-300, 1.5, -2e17], [2**62, -(2**63), 2**62, 5], [1e30, 0.0, -0.0], [True, 2]):
    print(statistics.mean(values), statistics.variance(values), statistics.pstdev(values))
