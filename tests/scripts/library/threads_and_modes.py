import errno
import io
import queue
import stat
import threading
import time


class Box[T]:
    item: T

    def __init__(self, item: T):
        self.item = item


class Crate[K, V](Box[V]):
    pass


print(Box[int](1).item, Crate[str, int](2).item, list(Box.__annotations__))
print([stat.filemode(mode) for mode in (0o100644, 0o041777, 0o104655, 0o120777)], stat.S_ISDIR(0o40755), errno.ENOTEMPTY)
buffer = bytearray(3)
print(io.BytesIO(b"ab").readinto(buffer), buffer)

jobs, own, seen = queue.Queue(), threading.local(), []
own.name = "main"


def serve(name):
    seen.append(hasattr(own, "name"))
    own.name = name
    while True:
        jobs.get()
        time.sleep(0.001)
        seen.append(own.name == name)
        jobs.task_done()


def tick():
    while True:
        time.sleep(0.01)


class Late(threading.Thread):
    def run(self):
        go.wait()
        time.sleep(0.01)
        print(self.name, "ends after the script")


for name in "ab":
    threading.Thread(target=serve, args=(name,), daemon=True).start()
threading.Thread(target=tick, daemon=True).start()
for number in range(4):
    jobs.put(number)
jobs.join()
print(seen.count(True), own.name)
short = threading.Thread(target=time.sleep, args=[0.001])
short.start()
short.join()
go, late = threading.Event(), Late(name="late")
late.start()
print(short.name, short.is_alive(), late.is_alive())
go.set()
