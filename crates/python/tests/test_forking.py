import os
import signal
import threading

import pytest
import tidegate


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_forked_while_runs_are_journalled_can_use_the_same_state(tmp_path):
    runtime, done, ends = tidegate.Runtime(state=tmp_path), threading.Event(), []

    def work():
        while not done.is_set():
            ends.append(runtime.run("1").status)

    threads = [threading.Thread(target=work) for _ in range(3)]
    for thread in threads:
        thread.start()
    try:
        for _ in range(8):
            if not (child := os.fork()):
                signal.alarm(30)
                try:
                    os._exit(tidegate.Runtime(state=tmp_path).run("1").status != "completed")
                finally:
                    os._exit(2)
            assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 0
    finally:
        done.set()
        for thread in threads:
            thread.join()
    assert set(ends) == {"completed"}
    assert len(runtime.runs()) == len(ends) + 8
