import math
from decimal import Decimal
from fractions import Fraction


class Metres:
    def __init__(self, length):
        self.length = length

    def __abs__(self):
        return f"abs {self.length}"

    def __round__(self, places=None):
        return f"round {places}"

    def __float__(self):
        return self.length

    def __index__(self):
        return int(self.length)

    def __rdivmod__(self, other):
        return f"{other} into {self.length}"


class Count(int):
    pass


m = Metres(6.25)
print(abs(m), round(m), round(m, 1), float(m), int(m), hex(m), divmod(3, m), math.sqrt(m), math.floor(m))
print(abs(Count(-3)), round(Count(15), -1), int(Count(2)), Count(7).bit_length(), True + True, True & False)
print({1: "int", Decimal("1.0"): "decimal", Fraction(2, 2): "fraction", 0.5: "float", Fraction(1, 2): "half"})
print(Decimal("0.5") in {0.5}, Decimal("1e30") in {10**30}, Fraction(1, 4) == Decimal("0.25"), Decimal("0.1") == 0.1)
print(sorted([Fraction(1, 3), 0.3, Decimal("0.35"), 0]), math.fsum([Fraction(1, 2), Decimal("0.25"), 1]))
print(Fraction("3/4") + Fraction(" -1.5e-1 "), Fraction(0.75), 2 ** Fraction(-2), math.ceil(Fraction(-7, 2)))
print(math.prod([1, 2, 3], start=2), math.dist((0, 0), (3, 4)), math.fsum(0.1 for _ in range(10)), math.pi)
print(1.05**10, 1.07**-30, math.exp(1), math.log(10), math.log10(1000), math.log(8, 2), math.sin(1), math.atan2(1, 2))
