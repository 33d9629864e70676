import math

# Large enough for multiplication, division and conversion to be split into steps.
a, b = 3**200_000 + 12345, 7**100_000 - 1
product = a * b
print(product.bit_length(), product % 1_000_003)
quotient, rest = divmod(product + 99, b)
print(quotient == a, rest, (-product - 1) // a == -b - 1)
print(math.isqrt(b * b - 1) == b - 1, math.log10(a) // 1, a / (a // 3))

print(2**64, -(2**63) // -1, (-7) ** 25, 10**30 % -7, (1 << 100) >> 98, -(1 << 70) >> 200)
print(int("9" * 40) + 1, int("-0x_ff", 0), int("z", 36), int(1e22), float(2**80))
print(pow(3, -1, 7), pow(2, 10**20, 10**9 + 7), pow(5, 3, -7), math.comb(100, 50), math.factorial(25))
print(round(25, -1), round(10**25 + 5 * 10**19, -20), round(12345, -(10**3)), round(2.675, 2), round(1.5, 10**9))
for attempt in (lambda: float(10**400), lambda: int("1__0"), lambda: 1 << -1, lambda: 2.0**5000, lambda: abs("1")):
    try:
        attempt()
    except (ArithmeticError, TypeError, ValueError) as error:
        print(type(error).__name__, error)
