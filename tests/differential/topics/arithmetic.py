"""Integers around the edges of 64 bits, floats, and `math`."""

SETUP = """
import math
from fractions import Fraction

inf, nan = math.inf, math.nan

def near(x):
    return float(f"{x:.11e}")
"""

OPERATORS = ["+", "-", "*", "/", "//", "%", "&", "|", "^"]
EXACT = ["sqrt", "floor", "ceil", "trunc", "fabs", "frexp", "modf", "degrees", "radians", "ulp", "isfinite"]
# The C library behind CPython may round these the other way in the last place.
ROUNDED = [
    "exp",
    "log",
    "log2",
    "log10",
    "log1p",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "tanh",
    "erf",
    "gamma",
]


def integer(rng):
    edge = rng.choice([0, 0, 7, 2**31, 2**53, 2**63, 2**64, 10**30, rng.getrandbits(rng.randint(1, 1200))])
    return rng.choice([True, *[rng.choice([1, -1]) * (edge + rng.randint(-2, 2))] * 15])


def real(rng):
    special = rng.choice([0.0, -0.0, 0.5, 1e308, 5e-324, 2.0**63, float("inf"), float("-inf"), float("nan")])
    scaled = rng.uniform(-1, 1) * 10.0 ** rng.randint(-20, 20)
    return rng.choice([special, scaled, rng.uniform(-3, 3), rng.randint(-9999, 9999) / rng.choice([8, 1000])])


def number(rng):
    return f"({rng.choice([integer, real])(rng)!r})"


def case(rng):
    a, b, i, j, x, y = (
        number(rng),
        number(rng),
        f"({integer(rng)})",
        f"({integer(rng)})",
        real(rng),
        real(rng),
    )
    small, ratio = rng.randint(-2, 70), f"Fraction({rng.randint(-30, 30)}, {rng.randint(1, 12)})"
    text = "".join(rng.choices([*"00112_.-+e xbf٣", "inf"], k=rng.randint(0, 5)))
    values = rng.choice(
        [
            f"{a} {rng.choice(OPERATORS)} {b}",
            f"{i} {rng.choice(OPERATORS)} {j}",
            f"{i} {rng.choice(['<<', '>>'])} {small}",
            f"{i} ** {small % 9}, pow({i}, {rng.choice([small, j])}, {integer(rng)})",
            f"near(abs({x}) ** {y})",
            f"divmod({a}, {b})",
            f"abs({a}), -{a}, +{a}, hash({i}), int({a}), float({a}), {a}.as_integer_ratio()",
            f"round({a}, {rng.choice([None, 1, 2, 2, rng.randint(-25, 25)])})",
            f"int({text!r}, {rng.choice([0, 2, 10, 10, 16])})",
            f"float({text!r})",
            f"hex({i}), bin({small}), oct({j}), ~{i}, {i}.bit_length(), {i}.bit_count(), int(str({j} + 0))",
            f"(b := {i}.to_bytes(9, 'little', signed={rng.random() < 0.5}), int.from_bytes(b, signed=True))",
            f"(h := ({x}).hex(), float.fromhex(h), ({x}).is_integer())",
            f"math.{rng.choice(EXACT)}({a})",
            f"near(math.{rng.choice(ROUNDED)}({a}))",
            f"math.{rng.choice(['fmod', 'remainder', 'copysign', 'isclose', 'nextafter'])}({x}, {y})",
            f"near(math.{rng.choice(['pow', 'atan2', 'hypot', 'log'])}({x}, {y}))",
            f"math.fsum({[real(rng) for _ in range(5)]})",
            f"math.gcd({i}, {j}), math.lcm({i}, {small}), math.isqrt({j})",
            f"math.{rng.choice(['comb', 'perm'])}({small}, {rng.randint(-1, 40)}), math.factorial({small})",
            f"{ratio} {rng.choice([*OPERATORS[:6], '<', '=='])} {rng.choice([small, 0.25, 'Fraction(-3, 4)'])}",
            f"round({ratio}), round({ratio}, 1), hash({ratio}), Fraction({x}).limit_denominator({small})",
        ]
    )
    return f"({values})"
