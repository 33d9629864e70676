# Starlark has no `while`, so the inner loop is bounded.
def longest(limit):
    best, best_start = 0, 0
    for start in range(1, limit):
        n, steps = start, 0
        for _ in range(1000000):
            if n == 1:
                break
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            steps += 1
        if steps > best:
            best, best_start = steps, start
    return best_start, best

print(longest(40000))
