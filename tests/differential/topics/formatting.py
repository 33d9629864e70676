"""Format specs, `%` directives and `str.format` templates."""

SETUP = "inf, nan = float('inf'), float('nan')"


def number(rng):
    return rng.choice(
        [
            rng.randint(-9, 300),
            rng.randint(-(10**12), 10**12),
            rng.randint(-(2**80), 2**80),
            rng.randint(-4000, 4000) / rng.choice([1, 8, 10, 1000, 1024]),
            rng.uniform(-10, 10) * 10.0 ** rng.randint(-25, 25),
            rng.choice(
                [0.0, -0.0, 1e16, 9.9995, 999999.5, 1e-5, 5e-324, 1e308, -float("inf"), float("nan"), True]
            ),
        ]
    )


def maybe(rng, chance, options):
    return str(rng.choice(options)) if rng.random() < chance else ""


def spec(rng, kinds):
    align = maybe(rng, 0.4, [fill + align for fill in ["", "", "0", "é", "<"] for align in "<>^="])
    flags = maybe(rng, 0.2, "+- ") + maybe(rng, 0.1, "z") + maybe(rng, 0.2, "#") + maybe(rng, 0.2, "0")
    precision = maybe(rng, 0.5, [".0", ".1", ".2", ".3", ".6", ".17", ".25"])
    return (
        align
        + flags
        + maybe(rng, 0.6, range(25))
        + maybe(rng, 0.3, ",,_")
        + precision
        + maybe(rng, 0.8, kinds)
    )


def case(rng):
    value = rng.choice([number(rng)] * 5 + ["", "größe", "a"])
    style = rng.random()
    if style < 0.6:
        kinds = {str: "sssd", float: "eEfFgGn%d"}.get(type(value), "dddboxXnfeg%s")
        return f"format({value!r}, {spec(rng, kinds)!r})"
    if style < 0.9:
        flags = "".join(rng.sample("-+ #0", rng.randint(0, 2)))
        sizes = maybe(rng, 0.6, range(1, 20)) + maybe(rng, 0.5, [".", ".0", ".2", ".12"])
        return f"{'<%' + flags + sizes + rng.choice('diouxXeEfFgGsray') + '>'!r} % ({value!r},)"
    pieces = ["{", "}", "{}", "{0}", "{1", "{k", "[0]", "!r", ":", ">5", ":{}", "é", "{{", "}}", "}", ".real"]
    return f"{''.join(rng.choices(pieces, k=rng.randint(1, 4)))!r}.format(7, 4, k=[5])"
