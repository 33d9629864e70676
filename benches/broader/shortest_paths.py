import heapq
def main():
    n = 60_000
    edges = [[((i * k + 1) % n, (i + k) % 17 + 1) for k in (2, 3, 5, 7)] for i in range(n)]
    best, heap = {}, [(0, 0)]
    while heap:
        cost, node = heapq.heappop(heap)
        if node in best:
            continue
        best[node] = cost
        for other, weight in edges[node]:
            if other not in best:
                heapq.heappush(heap, (cost + weight, other))
    print(len(best), sum(best.values()))
main()
