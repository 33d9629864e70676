from collections import Counter, defaultdict
def main():
    words = [f"w{(i * 7919) % 5003}" for i in range(400_000)]
    index = defaultdict(list)
    for position, word in enumerate(words):
        index[word].append(position)
    pairs = Counter(zip(words, words[1:]))
    lengths = Counter()
    for word in words:
        lengths[len(word)] += 1
    print(len(index), pairs.most_common(1), sorted(lengths.items()))
main()
