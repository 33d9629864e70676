"""A worker for test_temporal.py: `temporal_worker.py ADDRESS QUEUE STATE FOLDER`. Its tools log to the folder."""

import asyncio
import signal
import sys
import time
from datetime import timedelta
from pathlib import Path

from temporalio.client import Client
from temporalio.worker import Worker

import tidegate
from tidegate.temporal import RunScript, script_activity

ADDRESS, QUEUE, STATE, FOLDER = sys.argv[1:]
POLICY = """
version = 1
[[allow]]
capability = "tool.invoke"
target = "pay"
[[allow]]
capability = "tool.invoke"
target = "look"
read_only = true
[[ask]]
capability = "tool.invoke"
target = "refund"
[[source]]
capability = "tool.invoke"
labels = []
"""


def effect(what: str, held: bool = False) -> str:
    """If `held`, it doesn't return until the test makes the file `go`."""
    with Path(FOLDER, "log").open("a") as log:
        print(what, file=log)
    while held and not Path(FOLDER, "go").exists():
        time.sleep(0.02)
    return what


async def main():
    tools = dict.fromkeys(["pay", "look", "refund"], effect)
    runtime = tidegate.Runtime(policy=tidegate.Policy.from_toml(POLICY), tools=tools, state=STATE, tenant=QUEUE)
    stop = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    async with Worker(
        await Client.connect(ADDRESS),
        task_queue=QUEUE,
        workflows=[RunScript],
        activities=[script_activity(runtime)],
        # Temporal would otherwise wait for a killed worker, in whose cache the workflow is.
        max_cached_workflows=0,
        max_heartbeat_throttle_interval=timedelta(seconds=0.3),
    ):
        await stop.wait()


asyncio.run(main())
