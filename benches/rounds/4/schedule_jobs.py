# Runs jobs on a few workers in order of urgency, with a rolling count of late ones.
import heapq
from bisect import insort
from collections import OrderedDict, deque
from operator import itemgetter

jobs = [{"id": i, "arrives": i * 3 + i * 7919 % 11, "takes": 5 + i * 31 % 17, "due": i * 3 + 20 + i % 40, "image": f"img{i * i % 53}"} for i in range(60_000)]
waiting, workers, recent, longest, cache = [], [(0, n) for n in range(5)], deque(maxlen=50), [], OrderedDict()
pulls = worst = 0
for job in sorted(jobs, key=itemgetter("arrives", "id")):
    heapq.heappush(waiting, (job["due"], job["id"], job))
    while waiting and workers[0][0] <= job["arrives"]:
        due, _, chosen = heapq.heappop(waiting)
        if chosen["image"] in cache:
            cache.move_to_end(chosen["image"])
        else:
            pulls += 1
            cache[chosen["image"]] = True
            if len(cache) > 16:
                cache.popitem(last=False)
        end = job["arrives"] + chosen["takes"]
        heapq.heapreplace(workers, (end, workers[0][1]))
        recent.append(end > due)
        worst = max(worst, sum(recent))
        insort(longest, chosen["takes"])
        del longest[:-10]
print(pulls, worst, longest, len(waiting))
