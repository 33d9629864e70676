def distance(a, b):
    previous = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        row = [i]
        for j, y in enumerate(b, 1):
            row.append(min(previous[j] + 1, row[-1] + 1, previous[j - 1] + (x != y)))
        previous = row
    return previous[-1]
def main():
    n = 100
    a = [[(i * j) % 7 for j in range(n)] for i in range(n)]
    product = [[sum(x * y for x, y in zip(row, column)) for column in zip(*a)] for row in a]
    print(sum(map(sum, product)), distance("kitten" * 150, "sitting" * 150))
main()
