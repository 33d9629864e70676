import calendar
import logging
import mimetypes
import queue
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import PurePath

for kind in (queue.Queue, queue.LifoQueue, queue.PriorityQueue):
    line = kind(3)
    for item in (2, 3, 1):
        line.put(item)
    for step in (lambda: line.put_nowait(0), lambda: [line.get() for _ in range(3)], line.get_nowait):
        try:
            print(step(), end=" ")
        except (queue.Full, queue.Empty) as error:
            print(type(error).__name__, end=" ")
    print(line.empty())


def drain():
    taken = []
    while (item := jobs.get()) is not None:
        taken.append(item)
        jobs.task_done()
    return taken


jobs = queue.Queue(2)
with ThreadPoolExecutor() as pool:
    result = pool.submit(drain)
    for number in range(5):
        jobs.put(number)
    jobs.join()
    jobs.put(None)
print(result.result())

logging.basicConfig(stream=sys.stdout, format="%(job)s %(levelname)s %(message)s")
log = logging.LoggerAdapter(logging.getLogger("a"), {"job": 7})
log.info("hidden")
log.warning("%d left", 3)
try:
    logging.warning("x", extra={"name": "taken"})
except KeyError as error:
    print(error)
print(logging.getLevelNamesMapping()["INFO"], int(calendar.OCTOBER), mimetypes.guess_file_type("a/b.csv.gz"))
for path in ("a/b.py", "/a/b.py", "b.py", "a"):
    print([PurePath(path).full_match(glob) for glob in ("*.py", "**/*.py", "a/**", "/a/*", "*/*/*", "**")])
