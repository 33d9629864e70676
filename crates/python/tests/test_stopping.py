import asyncio
import signal
import subprocess
import sys
import threading

import pytest

import tidegate

OPEN = tidegate.Policy().allow("tool.invoke")


def test_other_threads_run_while_a_script_does():
    started, cancel = threading.Event(), tidegate.Cancel()
    threading.Thread(target=lambda: started.wait() and cancel.cancel()).start()
    result = tidegate.Runtime().run(
        "print()\nwhile True: pass", cancel=cancel, on_output=lambda _: started.set()
    )
    assert result.error.limit == "cancelled"


def test_a_tool_that_hangs_does_not_hold_the_run():
    release = threading.Event()
    runtime = tidegate.Runtime(policy=OPEN, tools={"hang": release.wait}, limits=tidegate.Limits(time=0.1))
    assert runtime.run("hang()").error.limit == "time"
    release.set()


def test_cancelling_the_task_stops_the_run_and_frees_the_session():
    async def main():
        started, loop, events = asyncio.Event(), asyncio.get_running_loop(), []
        session = tidegate.Runtime().session()
        task = asyncio.create_task(
            session.run_async(
                "x = 1\nprint()\nwhile True: pass",
                on_output=lambda _: loop.call_soon_threadsafe(started.set),
                on_event=events.append,
            )
        )
        await started.wait()
        with pytest.raises(tidegate.Error, match="one script at a time"):
            session.run("x")
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        return events[-1]["error"]["limit"], session.run("x").value

    assert asyncio.run(main()) == ("cancelled", 1)


INTERRUPTED = """
import signal, sys, time, tidegate
# A shell starts its background jobs with the signal ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
runtime = tidegate.Runtime(policy=tidegate.Policy().allow("tool.invoke"), tools={"hang": lambda: time.sleep(600)})
try:
    runtime.run("print()\\n" + sys.argv[1], on_output=lambda _: print("started", flush=True))
except KeyboardInterrupt:
    print("interrupted", runtime.run("1 + 2").value)
"""


@pytest.mark.parametrize("code", ["while True: pass", "hang()", "import time; time.sleep(600)"])
def test_ctrl_c_stops_a_run(code):
    with subprocess.Popen(
        [sys.executable, "-c", INTERRUPTED, code], stdout=subprocess.PIPE, text=True
    ) as child:
        assert child.stdout.readline() == "started\n"
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=20)[0].splitlines()[-1] == "interrupted 3"


BUSY_AT_EXIT = """
import asyncio, sys, threading, time, tidegate

class Busy:
    def check(self, request):
        time.sleep(0.001)
        return tidegate.ask("why") if request.target == "asks" else tidegate.allow(read_only=True)

async def later():
    await asyncio.sleep(0.001)

def spin():
    while True:
        time.sleep(0.0001)

tools = {"quick": lambda: 1, "spin": spin, "later": later, "asks": lambda: 1}
tools["inline"] = tidegate.Tool(lambda: time.sleep(0.001), inline=True)
runtime = tidegate.Runtime(policy=Busy(), tools=tools, approver=lambda question: True)
scripts = ["while True: pass", "1 + 2", *(f"while True: {name}()" for name in tools)]
started = threading.Semaphore(0)

def forever(code):
    while True:
        runtime.run("print()\\n" + code, on_output=lambda _: started.release())

def awaiting():
    asyncio.run(runtime.run_async("while True: later()"))

for code in scripts:
    threading.Thread(target=forever, args=(code,), daemon=True).start()
    started.acquire()
threading.Thread(target=awaiting, daemon=True).start()
time.sleep(float(sys.argv[1]))
"""


def test_the_interpreter_exits_cleanly_with_runs_in_flight():
    for attempt in range(50):
        command = [sys.executable, "-c", BUSY_AT_EXIT, str(attempt / 1000)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
        assert (done.returncode, done.stderr) == (0, "")
