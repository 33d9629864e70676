def show(*attempts):
    for attempt in attempts:
        try:
            print(ascii(attempt()))
        except Exception as error:
            print(type(error).__name__)


import asyncio, threading, time
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, as_completed, wait

lock, total = threading.Lock(), 0


def work(n):
    global total
    with lock:
        seen = total
        time.sleep(0.001)
        total = seen + n
    if n == 3:
        raise ValueError(n)
    return n * n


with ThreadPoolExecutor(3) as pool:
    futures = {pool.submit(work, n): n for n in range(6)}
    print(sorted((futures[future], repr(future.exception() or future.result())) for future in as_completed(futures)), total)
    show(lambda: list(pool.map(work, [1, 2])), lambda: list(pool.map(work, [1, 3])), lambda: list(pool.map(pow, [2, 3], [2, 2])))
show(lambda: pool.submit(print), lambda: ThreadPoolExecutor(0))

gate = threading.Event()
with ThreadPoolExecutor(2) as pool:
    slow, quick = pool.submit(gate.wait), pool.submit(int, "7")
    print(wait([slow, quick], return_when=FIRST_COMPLETED).done == {quick}, slow.running(), slow.cancel())
    second, queued = pool.submit(gate.wait), pool.submit(print, "never")
    show(lambda: slow.result(timeout=0.01), queued.cancel, queued.result)
    gate.set()
    while not slow.done():
        time.sleep(0.001)
    print(slow.result(timeout=60))


def nested(n):
    with ThreadPoolExecutor(2) as inner:
        return sum(inner.map(lambda k: time.sleep(0.001) or k, (k for k in range(n))))


async def main():
    with ThreadPoolExecutor() as pool:
        loop = asyncio.get_running_loop()
        print(await asyncio.gather(*[loop.run_in_executor(pool, nested, n) for n in (3, 4)], asyncio.sleep(0.001, "slept")))


asyncio.run(main())
ThreadPoolExecutor().submit(lambda: time.sleep(0.01) or print("after the last line"))
