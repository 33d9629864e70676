import asyncio


async def step(name, turns, fail=False):
    try:
        for _ in range(turns):
            await asyncio.sleep(0)
    except asyncio.CancelledError:
        print(name, "cancelled")
        raise
    if fail:
        raise ValueError(name)
    print(name, "done")
    return name


async def main():
    print(await asyncio.gather(step("a", 3), step("b", 1), step("c", 2)), await asyncio.gather())
    print(await asyncio.gather(step("d", 1, True), step("e", 2), return_exceptions=True))
    try:
        await asyncio.gather(step("f", 1, True), step("g", 9))
    except ValueError as error:
        print("first failure:", error)
    await step("h", 12)

    task = asyncio.create_task(step("i", 50), name="slow")
    task.add_done_callback(lambda done: print("callback", done.get_name(), done.cancelled()))
    await asyncio.sleep(0)
    print(task.done(), task.cancel())
    try:
        await task
    except asyncio.CancelledError:
        print(task.cancelled(), task.cancel())

    for result in asyncio.as_completed([step("j", 20), step("k", 1), step("l", 10)]):
        print("got", await result)

    tasks = [asyncio.create_task(step(name, turns)) for name, turns in [("m", 30), ("n", 1)]]
    done, pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    print([each.result() for each in done], len(pending))
    print(await asyncio.shield(pending.pop()))

    async with asyncio.TaskGroup() as group:
        children = [group.create_task(step(name, 1)) for name in "op"]
    print([child.result() for child in children])
    try:
        async with asyncio.TaskGroup() as group:
            group.create_task(step("q", 1, True))
            group.create_task(step("r", 50))
            await asyncio.sleep(60)
    except ExceptionGroup as errors:
        print(errors, errors.exceptions)

    future = asyncio.get_running_loop().create_future()
    asyncio.get_running_loop().call_soon(future.set_result, 7)
    print(await future, await asyncio.to_thread(max, 1, 2), asyncio.iscoroutinefunction(step))
    asyncio.create_task(step("left over", 1000))
    await asyncio.sleep(0)
    return "end"


print(asyncio.run(main()))
try:
    asyncio.get_running_loop()
except RuntimeError as error:
    print(error)
