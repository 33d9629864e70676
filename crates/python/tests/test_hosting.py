"""Syscalls, floors and a store of the host's own."""

import threading
from functools import partial

import pytest

import tidegate

KEY = b"k" * 32
ASK = tidegate.Policy.from_toml('version = 1\n[[ask]]\ncapability = "tool.invoke"\ntarget = "send"')


class DictStore(tidegate.Store):
    def __init__(self):
        self.lock, self.runs, self.tables, self.claims = threading.Lock(), {}, {}, set()

    def append(self, tenant, run, batch):
        with self.lock:
            _, records = self.runs.get((tenant, run), ("", []))
            if len(records) != batch.at:
                raise tidegate.StoreConflict
            self.runs[tenant, run] = (batch.head, [*records, *batch.records])

    def load(self, tenant, run):
        return self.runs.get((tenant, run))

    def heads(self, tenant):
        return [head for (owner, _), (head, _) in self.runs.copy().items() if owner == tenant]

    def remove(self, tenant, run):
        self.runs.pop((tenant, run), None)

    def claim(self, tenant, run):
        with self.lock:
            if (tenant, run) in self.claims:
                return None
            self.claims.add((tenant, run))
        return partial(self.claims.remove, (tenant, run))

    def table(self, tenant, table):
        return self.tables.setdefault((tenant, table), {})

    def get(self, tenant, table, key):
        return self.table(tenant, table).get(key)

    def set(self, tenant, table, key, value):
        if value is None:
            self.table(tenant, table).pop(key, None)
        else:
            self.table(tenant, table)[key] = value

    def keys(self, tenant, table, prefix):
        return sorted(key for key in self.table(tenant, table).copy() if key.startswith(prefix))

    def size(self, tenant, table):
        return sum(len((key + value).encode()) for key, value in self.table(tenant, table).copy().items())


def test_a_store_keeps_sessions_memory_and_waiting_runs():
    store, sent = DictStore(), []
    policy = ASK.allow("memory.write", "memory.read")
    runtime = partial(
        tidegate.Runtime,
        policy=policy,
        tools={"send": lambda to: sent.append(to)},
        store=store,
        journal_key=KEY,
    )
    waiting = runtime().session("chat").run("n = 41\nmemory_put('k', 1)\nsend('ada')", suspend_on_ask=True)
    assert runtime().resume(waiting.run_id, True).status == "completed"
    assert runtime().session("chat").run("n + memory_get('k')").value == 42
    assert (sent, store.claims, len(runtime().runs())) == (["ada"], set(), 2)


def test_a_store_with_no_journal_key_is_warned_of():
    with pytest.warns(RuntimeWarning, match="journal_key"):
        tidegate.Runtime(store=DictStore())


def test_the_kit_passes_a_sound_store_and_names_what_another_breaks():
    sound = DictStore()
    tidegate.check_store(lambda: sound)
    assert (sound.runs, sound.claims) == ({}, set())

    class Careless(DictStore):
        def claim(self, tenant, run):
            return lambda: None

    careless = Careless()
    with pytest.raises(AssertionError, match="a claim has one holder"):
        tidegate.check_store(lambda: careless)
    with pytest.raises(ZeroDivisionError):
        tidegate.check_store(lambda: 1 / 0)


@pytest.mark.parametrize(
    ("method", "fault", "message"),
    [
        ("append", lambda *_: 1 / 0, "append raised ZeroDivisionError"),
        ("append", lambda *_: False, "return None, not False"),
        ("claim", lambda *_: True, "a function that releases the lock"),
    ],
)
def test_nothing_happens_that_a_store_cannot_record(method, fault, message):
    store, sent = DictStore(), []
    setattr(store, method, fault)
    policy, tools = tidegate.Policy().allow("tool.invoke"), {"send": lambda: sent.append(1)}
    report = tidegate.Runtime(policy=policy, tools=tools, store=store, journal_key=KEY).run("send()")
    assert (report.status, sent) == ("failed", [])
    assert message in report.error.message


def test_a_syscall_needs_both_capabilities_and_its_schema():
    def send(to: str, copies: int = 1) -> int:
        return copies

    def run(payload, *grants):
        syscalls = {"sys.v1.mail.send": tidegate.Syscall(send, "tool.invoke")}
        runtime = tidegate.Runtime(policy=tidegate.Policy().allow(*grants), syscalls=syscalls)
        return runtime.run(f"syscall('sys.v1.mail.send', {payload})")

    assert run({"to": "ada"}, "syscall").status == run({"to": "ada"}, "tool.invoke").status == "denied"
    report = run({"to": "ada", "copies": 2}, "syscall", "tool.invoke")
    assert (report.value["data"], report.labels) == (2, {"untrusted"})
    assert "`to` must be a string" in run({"to": 1}, "syscall", "tool.invoke").value["error"]


def test_a_floor_refuses_what_the_policy_allows_and_allows_nothing():
    def keep_admin(request):
        return "admin keys are the host's" if request.target.startswith("admin") else None

    runtime = tidegate.Runtime(policy=tidegate.Policy().allow("memory.write"), floors=[keep_admin])
    assert runtime.run("memory_put('mine', 1)").status == "completed"
    assert runtime.run("memory_get('mine')").status == "denied"
    report = runtime.run("memory_put('admin', 1)", approver=lambda _: True)
    assert (report.status, report.requests[0].by) == ("denied", "floor")
    assert "admin keys are the host's" in report.error.message


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("floor", [lambda _: 1 / 0, lambda _: False, lambda _: tidegate.allow()])
def test_a_floor_that_fails_denies(floor):
    runtime = tidegate.Runtime(policy=tidegate.Policy().allow("memory.write"), floors=[floor])
    assert "the floor failed" in runtime.run("memory_put('k', 1)").error.message


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"store": {}}, "subclass of tidegate.Store"),
        ({"store": DictStore(), "state": "folder"}, "not both"),
        ({"floors": ["no"]}, "a floor is a plain function"),
        ({"syscalls": {"sys.v1.a.b": print}}, "tidegate.Syscall"),
        ({"syscalls": {"sys.v1.a.b": tidegate.Syscall(lambda: 1, "mail")}}, "mail"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        tidegate.Runtime(**settings)
