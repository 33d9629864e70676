//! Memory, the environment and the clock.

use tidegate::Status;

use super::{assert_says, ended, printed, under};

const MEMORY: &str = "[[allow]]\ncapability = ['memory.read', 'memory.write']\n";

#[test]
fn memory_belongs_to_one_runtime_and_one_tenant() {
    let runtime = under(MEMORY).build().unwrap();
    printed(runtime.run("memory_put('k', [2 ** 70, b'x', float('inf'), {'$int': 1}])"));
    let read = "print(memory_get('k'), memory_keys())";
    assert_eq!(printed(runtime.run(read)), "[1180591620717411303424, b'x', inf, {'$int': 1}] ['k']\n");
    assert_eq!(printed(runtime.for_tenant("other").run(read)), "None []\n");
    assert_eq!(printed(under(MEMORY).build().unwrap().run(read)), "None []\n");
    assert_eq!(
        printed(runtime.run("print(memory_delete('k'), memory_delete('k'), memory_has('k'))")),
        "True False False\n"
    );
}

#[test]
fn memory_has_a_quota_that_deleting_frees() {
    let state = tempfile::tempdir().unwrap();
    for builder in [under(MEMORY), under(MEMORY).state(state.path())] {
        let runtime = builder.memory_quota(150).build().unwrap();
        printed(runtime.run("memory_put('a', 'x' * 100)\nmemory_put('a', 'y' * 100)"));
        assert_says(
            ended(runtime.run("memory_put('b', 'x' * 100)"), Status::Failed).error().unwrap(),
            "memory is full",
        );
        printed(runtime.run("memory_delete('a')\nmemory_put('b', 'x' * 100)"));
    }
}

#[test]
fn listings_leave_out_what_is_denied() {
    let rules = format!(
        "{MEMORY}[[allow]]\ncapability = 'env'\n[[deny]]\ncapability = ['memory.read', 'env']\ntarget = 'B'"
    );
    let runtime = under(&rules).environment([("A", "1"), ("B", "2")]).build().unwrap();
    printed(runtime.run("memory_put('A', 1)\nmemory_put('B', 2)"));
    let script = "assert memory_keys() == ['A']\nassert env_get('A') == '1'\nassert env_get('PATH') is None";
    printed(runtime.run(script));
}

#[test]
fn sleeps_overlap_and_the_monotonic_clock_sees_them() {
    let script = "
import asyncio, time
async def nap(seconds):
    await asyncio.sleep(seconds)
    return seconds
began = time.monotonic()
naps = [asyncio.create_task(nap(600)), asyncio.create_task(nap(0.02))]
print(await naps[1], time.monotonic() - began >= 0.019)
naps[0].cancel()";
    assert_eq!(printed(under("").build().unwrap().run(script)), "0.02 True\n");
}
