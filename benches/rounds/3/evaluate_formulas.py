# Parses and evaluates the formulas of a spreadsheet.
import re

TOKEN = re.compile(r"\s*(?:(\d+\.?\d*)|([A-Z]+\d*)|(.))")
FUNCTIONS = {"MAX": max, "MIN": min}


class Parser:
    def __init__(self, text):
        self.tokens = [("number", float(n)) if n else ("name", name) if name else (sign, sign) for n, name, sign in TOKEN.findall(text)]
        self.at = 0

    @property
    def kind(self):
        return self.tokens[self.at][0] if self.at < len(self.tokens) else None

    def take(self):
        self.at += 1
        return self.tokens[self.at - 1][1]

    def expression(self, levels=(("+", "-"), ("*", "/"))):
        if not levels:
            return self.atom()
        left = self.expression(levels[1:])
        while self.kind in levels[0]:
            left = (self.take(), left, self.expression(levels[1:]))
        return left

    def atom(self):
        kind, value = self.kind, self.take()
        if kind == "(":
            value = self.expression()
            self.take()
        elif value in FUNCTIONS:
            arguments = []
            while self.take() != ")":
                arguments.append(self.expression())
            value = (value, *arguments)
        return value


def evaluate(node):
    match node:
        case float():
            return node
        case str():
            return cells[node]
        case ("+", a, b):
            return evaluate(a) + evaluate(b)
        case ("-", a, b):
            return evaluate(a) - evaluate(b)
        case ("*", a, b):
            return evaluate(a) * evaluate(b)
        case ("/", a, b):
            return evaluate(a) / evaluate(b)
        case (name, *arguments):
            return FUNCTIONS[name](*map(evaluate, arguments))


cells = {"A0": 1.0}
for row in range(1, 8000):
    cells[f"A{row}"] = evaluate(Parser(f"MIN(A{row - 1} * 1.5 + {row % 9}, 1000) / 2 + MAX(A{row // 2} - 3, (A{row // 3} + 1) / 4, 0) / 3").expression())
print(f"{cells['A7999']:.4f} {sum(cells.values()):.2f}")
