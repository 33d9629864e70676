import asyncio


async def limited():
    gate = asyncio.Semaphore(2)
    inside = []

    async def visit(n):
        async with gate:
            inside.append(n)
            print("inside", inside)
            await asyncio.sleep(0)
            inside.remove(n)

    await asyncio.gather(*[visit(n) for n in range(5)])
    lock = asyncio.Lock()
    async with lock:
        waiter = asyncio.create_task(lock.acquire())
        await asyncio.sleep(0)
        waiter.cancel()
    await asyncio.gather(waiter, return_exceptions=True)
    print(lock.locked())
    for misuse in (lock.release, asyncio.BoundedSemaphore().release, asyncio.Queue().task_done):
        try:
            misuse()
        except (RuntimeError, ValueError) as error:
            print(error)


async def workers():
    queue = asyncio.Queue(maxsize=2)
    start = asyncio.Event()
    results = []

    async def work():
        await start.wait()
        while True:
            results.append(await queue.get() ** 2)
            queue.task_done()

    crew = [asyncio.create_task(work()) for _ in range(3)]
    start.set()
    for n in range(7):
        await queue.put(n)
    await queue.join()
    for task in crew:
        task.cancel()
    print(results, queue.empty(), [type(each).__name__ for each in await asyncio.gather(*crew, return_exceptions=True)])
    for kind in (asyncio.PriorityQueue, asyncio.LifoQueue):
        queue = kind()
        for n in (2, 3, 1, 4):
            queue.put_nowait(n)
        print([await queue.get() for _ in range(queue.qsize())])


async def signalled():
    changed = asyncio.Condition()
    items = []

    async def consume():
        async with changed:
            await changed.wait_for(lambda: len(items) > 1)
            print("consumed", items)

    task = asyncio.create_task(consume())
    for n in range(2):
        await asyncio.sleep(0)
        async with changed:
            items.append(n)
            changed.notify_all()
    await task


for scene in (limited, workers, signalled):
    asyncio.run(scene())
