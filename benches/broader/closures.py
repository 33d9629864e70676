from functools import lru_cache, reduce
def adder(n):
    def add(x):
        return x + n
    return add
@lru_cache(maxsize=None)
def steps(n):
    return 0 if n == 1 else 1 + steps(n // 2 if n % 2 == 0 else 3 * n + 1)
def main():
    adders = [adder(n) for n in range(100)]
    total = 0
    for _ in range(20_000):
        for add in adders:
            total = add(total)
    odd = list(filter(lambda x: x % 2, map(lambda x: x * 3, range(500_000))))
    print(total, reduce(lambda a, b: a + b, odd), max(steps(n) for n in range(1, 60_000)))
main()
