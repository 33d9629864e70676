# A bootstrap interval for the lift in a test, with a moving average.
import bisect
import random
import statistics
from collections import deque
from itertools import accumulate

random.seed(7)
control = [random.gauss(50, 9) for _ in range(400)]
variant = [random.gauss(52, 9) for _ in range(400)]
lifts = sorted(statistics.fmean(random.choices(variant, k=400)) - statistics.fmean(random.choices(control, k=400)) for _ in range(700))
window, smooth = deque(maxlen=12), []
for _ in range(60_000):
    window.append(random.randint(1, 100))
    smooth.append(sum(window) / len(window))
edges = list(accumulate([10] * 9))
buckets = [0] * 10
for value in smooth:
    buckets[bisect.bisect(edges, value)] += 1
print(f"{lifts[17]:.3f} {lifts[-18]:.3f}", buckets)
