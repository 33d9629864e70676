import asyncio


async def slow():
    try:
        await asyncio.sleep(60)
    finally:
        print("cleaned up")


async def main():
    try:
        await asyncio.wait_for(slow(), timeout=0.001)
    except asyncio.TimeoutError as error:
        print(repr(error), asyncio.TimeoutError is TimeoutError)
    print(await asyncio.wait_for(asyncio.sleep(0.001, "in time"), 60))
    print(await asyncio.wait_for(asyncio.sleep(0, "no bound"), None))
    try:
        async with asyncio.timeout(60) as outer:
            async with asyncio.timeout(0.001) as inner:
                await slow()
    except TimeoutError:
        print(outer.expired(), inner.expired())
    done, pending = await asyncio.wait([asyncio.create_task(slow())], timeout=0.001)
    print(len(done), len(pending))


asyncio.run(main())
