"""Whole functions: control flow, scopes, cleanup, generators, unpacking and `match`.

Each logs what it evaluates, so that a difference of order shows as well as one of result.
"""

SETUP = """
log = []

def t(value):
    log.append(value)
    return value

def tick():
    log.append("tick")
    return log.count("tick") < 6

def pair(first, second):
    try:
        t((yield first))
        yield second
    except KeyError:
        yield 7
    return 8

class Guard:
    def __init__(self, swallows):
        self.swallows = swallows
    def __enter__(self):
        return t(4)
    def __exit__(self, kind, error, trace):
        log.append(kind and name_of(error))
        return self.swallows

class Point:
    __match_args__ = ("x", "y")
    def __init__(self, x, y):
        self.x, self.y = x, y

def name_of(error):
    return "NameError" if isinstance(error, NameError) else type(error).__name__

def run(function, is_generator):
    log.clear()
    try:
        result = function(1, 2)
        if is_generator:
            t(next(result)), t(result.send(3)), t(result.throw(KeyError())), t(next(result))
            result = list(result)
        return result, log[:]
    except StopIteration as stop:
        return "stopped", stop.value, log[:]
    except Exception as error:
        return name_of(error), error.__context__ and name_of(error.__context__), log[:]
"""

NAMES = "aabbcd"
ERRORS = ["KeyError", "ZeroDivisionError", "NameError", "(KeyError, ValueError)", "Exception"]
PATTERNS = ["0 | 1", "[c]", "[c, 1 | 2]", "(d, *_)", "[*_, 2 as c]", "{'k': c}", "{'k': 1, **rest}", "int(c)"]
PATTERNS += ["Point(c, 1)", "Point(y=d)", "[c, 0] | [0, c]", "None"]


def indented(lines):
    return ["    " + line for line in lines]


class Writer:
    """Writes one function, in which every variable holds a small integer or is unbound."""

    def __init__(self, rng, is_generator):
        self.rng, self.is_generator = rng, is_generator

    def expression(self, depth=2, binds=True):
        rng = self.rng
        if depth == 0 or rng.random() < 0.3:
            return rng.choice([*"aaabbbcd0123", f"t({rng.randint(0, 9)})"])
        forms = [
            "(X + X) % 5",
            "(X - X * X) % 5",
            "(X // X)",
            "t(X)",
            "(X and X)",
            "(X or X or X)",
            "(X if X else X)",
            "(X if not (X < X <= X) or X else X)",
            "int(X < X != X)",
            "int(X in [0, 2])",
            "[X, *(X, X)][X % 3]",
            "{0: X, **{1: X}}[1]",
            "len(f'{N}{t(N)!r:>{2}}')",
            "sum([Y for a in range(3) if Y])",
            "sum(Y for b in (Y, 1) for c in (b, 2))",
            "sum(f() for f in [lambda: d + Y for d in (0, 1)])",
            "(lambda c, d=Y, *, k=1: Y + k)(X)",
            "max(*[X], X, **{})",
        ]
        if binds:
            forms += [f"({rng.choice(NAMES)} := X)"] * 2 + ["((yield X) or 0)"] * self.is_generator
        return self.fill(rng.choice(forms), depth - 1, binds)

    def fill(self, form, depth=2, binds=True):
        """Replaces X with an expression, Y with one for an inner scope, and N with a name."""
        makers = {
            "X": lambda: self.expression(depth, binds),
            "Y": lambda: self.expression(min(depth, 1), False),
            "N": lambda: self.rng.choice(NAMES),
        }
        return "".join(makers[part]() if part in makers else part for part in form)

    def simple(self, in_loop):
        forms = [
            "N = X",
            "N = X",
            "t(X)",
            "N += X",
            "N = N = X",
            "N, N = X, X",
            "N, N = N, N",
            "del N",
            "return X",
        ]
        forms += ["N, *rest = [X, X]", "(N, N), N = (X, X), X", "box[X % 2], N = X, X", "box[X % 2] += X"]
        forms += ["raise KeyError", "assert X", "N, N = range(X % 3)"]
        forms += ["break", "continue"] * 2 * in_loop + [
            "yield X",
            "t((yield from pair(X, X)))",
        ] * 2 * self.is_generator
        return [self.fill(self.rng.choice(forms), 1 + (self.rng.random() < 0.3))]

    def block(self, depth, in_loop):
        return indented(
            [line for _ in range(self.rng.randint(1, 2)) for line in self.statement(depth, in_loop)]
        )

    def statement(self, depth, in_loop):
        rng = self.rng
        if depth == 0 or rng.random() < 0.4:
            return self.simple(in_loop)

        def clause(head, chance=1.0, loops=in_loop):
            return [head, *self.block(depth - 1, loops)] if rng.random() < chance else []

        def header(form):
            return self.fill(form, 1)

        match rng.choice(["if", "while", "for", "try", "try", "finally", "with", "match", "def", "class"]):
            case "if":
                return clause(header("if X:")) + clause(header("elif X:"), 0.3) + clause("else:", 0.5)
            case "while":
                return clause(header("while tick() and X:"), loops=True) + clause("else:", 0.3)
            case "for":
                head = rng.choice(["for N in range(2):", "for N, N in [(X, 1), (2, X)]:", "for N in ():"])
                return clause(header(head), loops=True) + clause("else:", 0.3)
            case "try":
                caught = clause(f"except {rng.choice(ERRORS)}{rng.choice(['', ' as error'])}:")
                caught += ["    raise"] * (rng.random() < 0.2)
                return clause("try:") + caught + clause("else:", 0.3) + clause("finally:", 0.3)
            case "finally":
                return clause("try:") + clause("finally:")
            case "with":
                return clause(header(rng.choice(["with Guard(X) as N:", "with Guard(1), Guard(0):"])))
            case "match":
                subject = header(rng.choice(["X", "[X]", "X, X", "{'k': X, 'j': 0}", "Point(X, X)"]))
                heads = [
                    f"case {pattern}{header(rng.choice(['', ' if X']))}:"
                    for pattern in rng.sample(PATTERNS, 2)
                ]
                return [f"match {subject}:", *indented([line for head in heads for line in clause(head)])]
            case "def":
                body = [
                    "nonlocal " + rng.choice("ab"),
                    *Writer(rng, False).statement(depth - 1, False),
                    "return a",
                ]
                return ["def inner():", *indented(body), "t(inner())"]
        return [
            "class Local:",
            self.fill("    field = Y"),
            self.fill("    other = field + Y"),
            "t(Local.other)",
        ]


def case(rng):
    is_generator = rng.random() < 0.25
    writer = Writer(rng, is_generator)
    start = [
        "box = [0, 1]",
        rng.choice(["c = d = 3", "c = d = 0", "c, d = b, a", "c = 1\n    if not a: d = 0"]),
    ]
    end = ["yield 0"] * is_generator + ["return a, b, box"]
    body = indented(start) + writer.block(rng.randint(1, 3), False) + indented(end)
    return "\n".join(["def program(a, b):", *body, f"run(program, {is_generator})"])
