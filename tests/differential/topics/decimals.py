"""Decimal arithmetic under many contexts, with the flags that it sets."""

SETUP = """
from decimal import Context, Decimal as D, Inexact, InvalidOperation, Overflow, Rounded, localcontext

def under(prec, rounding, traps, work):
    with localcontext(Context(prec, rounding, Emin=-99, Emax=99, traps=None if traps else [])) as context:
        return work(), [context.flags[signal] for signal in (Inexact, InvalidOperation, Overflow, Rounded)]
"""

MODES = ["CEILING", "FLOOR", "UP", "DOWN", "HALF_UP", "HALF_DOWN", "HALF_EVEN", "05UP"]
UNARY = ["sqrt", "normalize", "to_integral_value", "to_eng_string", "as_tuple", "adjusted", "ln", "log10"]
BINARY = ["quantize", "quantize", "compare", "max", "min", "remainder_near", "copy_sign", "same_quantum"]


def finite(rng):
    digits = "".join(rng.choices("0001234555999", k=rng.choice([1, 2, 4, 6, 45])))
    return f"D('{rng.choice(['', '', '-'])}{digits}E{rng.choice([0, -1, -2, -2, rng.randint(-90, 50)])}')"


def decimal(rng):
    return f"D({rng.choice(['inf', '-inf', 'nan', '0', '-0.0'])!r})" if rng.random() < 0.1 else finite(rng)


def case(rng):
    a, b, small = decimal(rng), decimal(rng), rng.randint(-4, 9)
    spec = (
        rng.choice(["", ",", "+", ">12", "012,"])
        + rng.choice(["", ".0", ".2", ".5"])
        + rng.choice(["", *"fffeg%"])
    )
    text = "".join(rng.choices([*"0112..-e_", "nan"], k=rng.randint(0, 5)))
    work = rng.choice(
        [
            *[f"{a} {operator} {rng.choice([b, b, small])}" for operator in ["+", "-", "*", "/", "//", "%"]],
            f"{small} {rng.choice('+-*/')} {a}",
            f"{a} {rng.choice(['<', '==', '>='])} {rng.choice([b, small, 0.5])}",
            f"D('{rng.randint(-300, 300) / 100}') ** {rng.choice([small, 'D(3) / 8'])}",
            f"D('{rng.randint(-3000, 3000) / 100}').exp()",
            f"(-{a}, +{a}, abs({a}))",
            f"{a}.{rng.choice(UNARY)}()",
            f"{a}.{rng.choice(BINARY)}({b})",
            f"(round({a}, {small}), round({a}), int({a}), float({a}))",
            f"(hash(x := {finite(rng)}), x.as_integer_ratio(), D({rng.random()}))",
            f"format({finite(rng)}, {spec!r})",
            f"D({text!r})",
        ]
    )
    return (
        f"under({rng.choice([3, 9, 28])}, 'ROUND_{rng.choice(MODES)}', {rng.random() < 0.5}, lambda: {work})"
    )
