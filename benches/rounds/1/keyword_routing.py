# Match questions to articles by TF-IDF.
import math
import re
from collections import Counter

STOP = frozenset("the a of to and is".split())
vocabulary = [f"term{n}" for n in range(600)] + list("the a of to and is".split())


def words(text):
    return [w for w in re.findall(r"[a-z0-9]+", text.lower()) if w not in STOP]


def vector(counts):
    weights = {w: n * idf.get(w, 0.0) for w, n in counts.items()}
    norm = math.sqrt(sum(x * x for x in weights.values())) or 1.0
    return {w: x / norm for w, x in weights.items()}


articles = [Counter(words(" ".join(vocabulary[(i * 37 + j * j) % 606].title() for j in range(80)))) for i in range(150)]
seen_in = Counter(w for article in articles for w in article)
idf = {w: math.log(len(articles) / n) for w, n in seen_in.items()}
vectors = [vector(article) for article in articles]
best = Counter()
for i in range(700):
    question = vector(Counter(words(", ".join(vocabulary[(i * 11 + j * 29) % 606] for j in range(9)))))
    scores = [round(sum(x * v.get(w, 0.0) for w, x in question.items()), 6) for v in vectors]
    best[max(range(len(scores)), key=scores.__getitem__)] += 1
print(best.most_common(3))
