//! A pool's workers overlap their calls, and are suspended and resumed with the run.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};

use tidegate::{Policy, Runtime, Tool};

use crate::support::Workspace;

#[test]
fn as_many_calls_overlap_as_there_are_workers() {
    let (together, inside, most) = (Barrier::new(3), AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = Arc::clone(&most);
    // No call returns until three are under way.
    let meet = Tool::new("meet", move |call| {
        seen.fetch_max(inside.fetch_add(1, SeqCst) + 1, SeqCst);
        together.wait();
        inside.fetch_sub(1, SeqCst);
        Ok(call.argument::<i64>("n")? + 1)
    });
    let policy = "version = 1\n[[allow]]\ncapability = 'tool.invoke'\nread_only = true";
    let runtime = Runtime::builder().policy(Policy::from_toml(policy).unwrap()).tool(meet).build().unwrap();
    let report = runtime.run(
        "from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(3) as pool:
    print(list(pool.map(lambda n: sorted([n], key=lambda n: meet(n=n)) and meet(n=n), range(3))))",
    );
    assert_eq!((report.output(), most.load(SeqCst)), ("[1, 2, 3]\n", 3), "{:?}", report.error());
}

#[test]
fn a_worker_can_wait_for_approval_across_a_restart() {
    let rules = "[[allow]]\ncapability = 'tool.invoke'\ntarget = 'get'\nread_only = true\n\
                 [[ask]]\ncapability = 'tool.invoke'\ntarget = 'send'\n";
    let workspace =
        Workspace::new().policy(rules).tools(r#"{"get": [{"result": 1}], "send": [{"result": 2}]}"#).state();
    let waiting = workspace.report(
        "from concurrent.futures import ThreadPoolExecutor
print(list(ThreadPoolExecutor(2).map(lambda call: call() + tools.get(), [tools.get, tools.send, tools.get])))",
    );
    let done = workspace.tidegate(&["resume", waiting["run_id"].as_str().unwrap(), "--approve"]).exits(0);
    assert_eq!(done.stdout, "[2, 3, 2]\n");
}

#[test]
fn one_workers_secret_does_not_label_anothers_result() {
    let script = "
import time
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(2) as pool:
    futures = [pool.submit(lambda name: time.sleep(0.001) or read_file(name), name) for name in ('.env', 'a', 'a')]
for future in futures:
    print(future.result())";
    let workspace = Workspace::new().file(".env", "KEY=hunter2").file("a", "plain").policy(super::FILES);
    assert_eq!(workspace.run(script).exits(0).stdout, "[secret]\nplain\nplain\n");
}

#[test]
fn a_deadlock_is_an_error() {
    let script = "
import threading
from concurrent.futures import ThreadPoolExecutor
ThreadPoolExecutor().submit(threading.Event().wait).result()";
    let done = Workspace::new().run(script).exits(1);
    assert!(done.stderr.contains("RuntimeError: deadlock"), "{done}");
}
