# Ranks notes for queries with an inverted index and BM25.
import heapq
import math
from collections import Counter, defaultdict

WORDS = [a + b + c for a in ("re", "in", "de", "con", "pro") for b in ("port", "form", "duct", "tain", "fer", "vis") for c in ("", "s", "ed", "ing", "er")]
notes = [" ".join(WORDS[(i * j * j + i // 3 + j) % len(WORDS)] for j in range(20 + i % 30)).capitalize() + "." for i in range(4000)]


def terms(text):
    return [word.strip(".,").removesuffix("s") for word in text.lower().split()]


index, lengths = defaultdict(dict), []
for number, note in enumerate(notes):
    words = terms(note)
    lengths.append(len(words))
    for word, count in Counter(words).items():
        index[word][number] = count
average = sum(lengths) / len(lengths)


def search(query):
    scores = defaultdict(float)
    for word in terms(query):
        postings = index.get(word, {})
        rarity = math.log(1 + (len(notes) - len(postings) + 0.5) / (len(postings) + 0.5))
        for number, count in postings.items():
            scores[number] += rarity * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * lengths[number] / average))
    return heapq.nlargest(3, scores, key=scores.get)


best = [search(" ".join(WORDS[(q * k + 7) % len(WORDS)] for k in (1, 5, 11))) for q in range(150)]
print(best[:3], sum(map(sum, best)))
