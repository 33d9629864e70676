# Picks the newest version of each package that meets every constraint.
import operator
import re
from functools import total_ordering

TESTS = {">=": operator.ge, "<=": operator.le, "!=": operator.ne, "<": operator.lt, ">": operator.gt}


@total_ordering
class Version:
    def __init__(self, text):
        self.parts = tuple(int(part) for part in text.split("."))

    def __eq__(self, other):
        return self.parts == other.parts

    def __lt__(self, other):
        return self.parts < other.parts

    def __hash__(self):
        return hash(self.parts)

    def __str__(self):
        return ".".join(map(str, self.parts))


def parse(specifier):
    return [(TESTS[sign], Version(text)) for sign, text in re.findall(r"([<>!]=?)\s*([\d.]+)", specifier)]


releases = {f"pkg{p}": {Version(f"{(p + r) % 5}.{r * 7 % 13}.{r % 4}") for r in range(60)} for p in range(200)}
chosen = []
for project in range(2500):
    name = f"pkg{project * 17 % 200}"
    rules = parse(f">={project % 3}.2.0, <{project % 3 + 2}.0.0, != {project % 3 + 1}.12.1")
    allowed = [version for version in releases[name] if all(test(version, bound) for test, bound in rules)]
    chosen.append(f"{name}=={max(allowed)}")
print(len(set(chosen)), chosen[:3])
