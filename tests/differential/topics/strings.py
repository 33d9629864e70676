"""Slices and methods of `str`, `bytes` and `bytearray`."""

SETUP = ""

NO_ARGUMENTS = """lower upper title capitalize swapcase isalpha isalnum isdigit isspace islower isupper istitle
    isascii split rsplit strip lstrip rstrip splitlines expandtabs""".split()


def case(rng):
    wrap = rng.choice([str, str, str.encode, lambda text: bytearray(text.encode())])

    def text(most):
        return repr(wrap("".join(rng.choices("aaabbA  \t\n\r\x1c-1éΣß東🚀\u2003", k=rng.randint(0, most)))))

    def bound():
        return rng.choice(
            [None, rng.randint(-12, 12), rng.randint(-3, 3), rng.randint(-200, 200), 2**70, -(2**70)]
        )

    window = "".join(f", {bound()}" for _ in range(rng.randint(0, 2)))
    count = rng.randint(-1, 3)
    operation = rng.choice(
        [
            f"[{bound()}:{bound()}]",
            f"[{bound()}:{bound()}:{bound()}]",
            f".{rng.choice(NO_ARGUMENTS)}()",
            f".{rng.choice(['find', 'rfind', 'index', 'count', 'startswith', 'endswith'])}({text(2)}{window})",
            f".{rng.choice(['split', 'rsplit'])}({rng.choice([None, text(2)])}, {count})",
            f".{rng.choice(['strip', 'lstrip', 'rstrip', 'partition', 'rpartition', 'removesuffix'])}({text(3)})",
            f".{rng.choice(['center', 'ljust', 'rjust', 'zfill', 'expandtabs'])}({rng.randint(-1, 14)})",
            f".replace({text(2)}, {text(2)}, {count})",
        ]
    )
    return text(rng.choice([3, 10, 10, 150])) + operation
