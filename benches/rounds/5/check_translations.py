# Compare JSON locale files with the English one: missing keys, stale keys and mismatched placeholders.
import json
import random
from collections import Counter
from string import Formatter

rng = random.Random(244)
WORDS = "your order account was has been saved sent removed please try again later".split()
FIELDS = ["{name}", "{count:d}", "{total:.2f}", "{date}", "{user.email}"]


def make_messages(depth):
    if depth == 0:
        parts = rng.choices(WORDS, k=rng.randint(2, 8)) + rng.sample(FIELDS, rng.randint(0, 2))
        rng.shuffle(parts)
        return " ".join(parts)
    return {f"{rng.choice(WORDS)}_{i}": make_messages(depth - 1) for i in range(14)}


def translate(node, quality):
    if isinstance(node, dict):
        return {key if rng.random() < 0.995 else key + "_old": translate(value, quality)
                for key, value in node.items() if rng.random() < quality}
    text = " ".join(word if word.startswith("{") else word[::-1] + "é" for word in node.split())
    roll = rng.random()
    if roll < 0.03:
        return text.replace("{name}", "{nom}")
    return text.replace("}", "", 1) if roll < 0.04 else text


def flatten(node, prefix=""):
    for key, value in node.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def placeholders(text):
    return sorted({name for _, name, _, _ in Formatter().parse(text) if name})


english = make_messages(3)
files = {lang: json.dumps(translate(english, rng.uniform(0.93, 1)), ensure_ascii=False)
         for lang in "cs da de es fi fr it ja ko nl pl".split()}

base = dict(flatten(english))
problems, coverage = Counter(), {}
for lang, text in files.items():
    strings = dict(flatten(json.loads(text)))
    coverage[lang] = len(base.keys() & strings.keys()) / len(base)
    problems["stale"] += len(strings.keys() - base.keys())
    for key, source in base.items():
        if key not in strings:
            problems["missing"] += 1
            continue
        try:
            if placeholders(source) != placeholders(strings[key]):
                problems["mismatched"] += 1
        except ValueError:
            problems["malformed"] += 1

print(f"{len(base)} messages in {len(files)} languages")
print(", ".join(f"{n} {kind}" for kind, n in problems.most_common()))
for lang in sorted(coverage, key=coverage.get)[:3]:
    print(f"{lang}: {coverage[lang]:.1%} translated")
