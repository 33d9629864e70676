print(0xFF, 0o17, 0b1_01, 1_000, 00, 1.0, 0.5, 1e3, 1_0.2_5e-1, 0xFFFFFFFFFFFFFFFFFF, -9223372036854775808)
print(ascii("\a\b\f\n\r\t\v\0\101\x41\u00e9\U0001F30A\N{EM DASH}"), r"\n\"", b"\xff\101" rb"\n", "a" 'b' """c""")
print("joined \
line", 2**3**2, -2**2, 2**-1, 1 + 2 * 3 - 4 // 3 % 2, 1 | 2 ^ 3 & 4 << 1 + 1, (1 + 2) * 3, ~5, not 1 == 2)
x, width, größe = 3.14159, 8, "ü"
print(f"{x=} { x = :.1f} {x!s:>{width}.{width // 2}} {größe!a} {{}} {x:{'<'}9}|" "{x}" rf"\n{1 != 2}", f"{x,}")
print(f"{f'{width:03}'} {(lambda: 1)()} {({'a': 1})['a']} {(y := 2)} {width:=4}", f"")

items = [1]
print(f"{items} {items.append(2)} {items}")

match, case, type_ = [1], 2, type(1)
match[0] = case
print(match, case, type_)


class Account:
    """Kept."""

    rate = 2
    doubled = rate * 2
    squares = [n * n for n in range(rate)]

    def __init__(self):
        self.__balance = 1

    def __secret(self):
        return self.__balance

    def show(self):
        return self.__secret(), __class__.__name__, (lambda: 0).__qualname__


class Savings(Account):
    def show(self):
        return [super().show(), self._Account__balance]


print(Savings().show(), Account.__doc__, Account.doubled, Account.squares, hasattr(Account(), "__balance"))


def parameters(a, /, b=2, *rest, c, d=4, **more):
    return a, b, rest, c, d, more


print(parameters(1, c=3, a=5), parameters(*[1, 2], 3, **{"c": 0}, e=1))
