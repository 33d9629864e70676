def numbers(n):
    for i in range(n):
        yield i
def evens(items):
    for item in items:
        if item % 2 == 0:
            yield item
def main():
    total = sum(x * x for x in evens(numbers(2_000_000)))
    pairs = sum(1 for a, b in zip(numbers(500_000), evens(numbers(1_000_000))) if a < b)
    print(total, pairs, any(x < 0 for x in numbers(1_000_000)))
main()
