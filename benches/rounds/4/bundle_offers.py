# Finds the products that are bought together, and prices bundles of them.
import operator
from collections import Counter
from functools import cache, reduce
from itertools import accumulate, chain, combinations, starmap, tee, zip_longest

baskets = [sorted({(i * k * k + i // 7) % 60 for k in range(2 + i % 6)}) for i in range(25_000)]
pairs = Counter(chain.from_iterable(combinations(basket, 2) for basket in baskets))
prices = [100 + n * 37 % 400 for n in range(60)]
totals = [reduce(operator.add, map(prices.__getitem__, basket)) for basket in baskets]
before, after = tee(accumulate(totals))
next(after)
steps = list(starmap(operator.sub, zip(after, before)))


@cache
def best(budget, first):
    if first == len(prices):
        return 0
    skipped = best(budget, first + 1)
    return skipped if prices[first] > budget else max(skipped, first % 7 + best(budget - prices[first], first + 1))


print(pairs.most_common(2), max(steps), sum(a or b for a, b in zip_longest(steps[::2], totals, fillvalue=0)), best(2500, 0))
