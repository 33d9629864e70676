# expect: stop
import asyncio


async def spawn():
    await asyncio.gather(spawn(), spawn())


asyncio.run(spawn())
