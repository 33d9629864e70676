# Check expenses against rules that are classes, with pattern matching.
from abc import ABC, abstractmethod
from collections import Counter
from enum import Enum, auto


class Verdict(Enum):
    OK = auto()
    REVIEW = auto()
    REJECT = auto()


class Finding:
    def __init__(self, verdict, why):
        self.verdict, self.why = verdict, why

    def __str__(self):
        return f"{self.verdict.name.lower()}: {self.why}"


class Rule(ABC):
    def __init__(self, name):
        self.name = name

    @abstractmethod
    def __call__(self, expense): ...


class Cap(Rule):
    def __init__(self, kind, most):
        super().__init__(f"{kind} cap")
        self.kind, self.most = kind, most

    def __call__(self, expense):
        if expense["kind"] == self.kind and expense["amount"] > self.most:
            return Finding(Verdict.REJECT, self.name)


class Receipt(Rule):
    def __call__(self, expense):
        match expense:
            case {"receipt": None, "amount": amount} if amount > 25:
                return Finding(Verdict.REVIEW, self.name)
            case {"guests": [_, _, *others]} if others:
                return Finding(Verdict.REVIEW, "large party")


rules, tally = [Cap("meal", 60), Cap("hotel", 220), Cap("taxi", 80), Receipt("no receipt")], Counter()
for i in range(60_000):
    expense = {"kind": ("meal", "hotel", "taxi")[i % 3], "amount": i * 37 % 300, "receipt": f"r{i}" if i % 4 else None, "guests": ["x"] * (i % 5)}
    findings = [finding for rule in rules if (finding := rule(expense))]
    tally[max((f.verdict for f in findings), key=lambda v: v.value, default=Verdict.OK)] += 1
    tally.update(f"{finding}" for finding in findings)
print(tally.most_common())
