# Merge the logs of several services by time, and find bursts of errors.
import hashlib
import heapq
import json
from collections import OrderedDict, deque
from datetime import UTC, datetime, timedelta


def read(service):
    for i in range(7_000):
        line = json.dumps({"ts": 1_740_000_000 + i * (service + 2), "level": "ERROR" if i * service % 5 == 1 else "INFO", "msg": f"job {i % 61} failed"})
        record = json.loads(line)
        yield datetime.fromtimestamp(record["ts"], tz=UTC), f"svc{service}", record


recent, bursts, seen = deque(), [], OrderedDict()
for when, service, record in heapq.merge(*map(read, range(5)), key=lambda entry: entry[0]):
    if record["level"] != "ERROR":
        continue
    recent.append(when)
    while when - recent[0] > timedelta(seconds=30):
        recent.popleft()
    if len(recent) >= 6:
        bursts.append(f"{when:%H:%M:%S} {service}")
    key = hashlib.sha1(f"{service}|{record['msg']}".encode()).hexdigest()[:8]
    seen[key] = seen.get(key, 0) + 1
    seen.move_to_end(key)
    if len(seen) > 100:
        seen.popitem(last=False)
print(len(bursts), bursts[-1], next(iter(seen.items())))
