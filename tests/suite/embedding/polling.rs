//! Runs that wait without a thread: polled by the host, or awaited by the thousand.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::task::Waker;
use std::time::Instant;

use tidegate::{
    Cancel, InMemoryStore, PolledRun, Progress, Report, Responder, RunOptions, Status, Tool, ToolCall,
};
use tokio::sync::Barrier;

use super::{assert_says, ended, open_to_tools, printed};

/// Polls until the run finishes or has nothing to do for now, and adds the calls that it makes.
fn advance(run: &mut PolledRun, calls: &mut Vec<(ToolCall, Responder)>) -> Option<Report> {
    loop {
        match run.poll(Waker::noop()) {
            Progress::Call(call, responder) => calls.push((call, responder)),
            Progress::Pending(Some(moment)) if moment <= Instant::now() => {}
            Progress::Pending(_) => return None,
            Progress::Finished(report) => return Some(*report),
        }
    }
}

#[test]
fn one_thread_receives_the_permitted_calls_of_many_runs_and_answers_in_any_order() {
    let runtime = open_to_tools().tool(Tool::polled("double")).build().unwrap();
    let script =
        "import asyncio\nsum(range(300_000))\nprint(await asyncio.gather(double(n=n), double(n=-n)))";
    let mut runs: Vec<_> = (0..20).map(|n| runtime.start(script, RunOptions::new().input("n", n))).collect();
    let mut calls = Vec::new();
    assert!(runs.iter_mut().all(|run| advance(run, &mut calls).is_none()));
    assert_eq!(calls.len(), 40);
    calls
        .drain(..)
        .rev()
        .for_each(|(call, responder)| responder.send(call.argument::<i64>("n").map(|n| 2 * n)));
    for (n, run) in (0..).zip(&mut runs) {
        assert_eq!(printed(advance(run, &mut calls).unwrap()), format!("[{}, {}]\n", 2 * n, -2 * n));
    }
    assert_says(runtime.run("double(n=1)").error().unwrap(), "only to a run that the host polls");
}

#[test]
fn a_refused_call_is_not_handed_out_and_a_dropped_run_is_cancelled() {
    let builder = open_to_tools().tool(Tool::polled("wait")).store(InMemoryStore::new()).journal_key("k");
    let (runtime, mut calls) = (builder.build().unwrap(), Vec::new());
    let strict = runtime.with_policy(tidegate::Policy::default()).unwrap();
    let _ =
        ended(advance(&mut strict.start("wait()", RunOptions::new()), &mut calls).unwrap(), Status::Denied);
    let mut session = runtime.session();
    assert!(advance(&mut session.start("n = 1\nwait()", RunOptions::new()), &mut calls).is_none());
    assert!(calls.len() == 1 && calls[0].0.cancellation().is_cancelled());
    assert_eq!(runtime.runs().unwrap()[1].status(), Some(Status::Limit));
    assert_eq!(printed(session.run("print(n)")), "1\n");
}

#[tokio::test]
async fn more_runs_than_the_pool_has_threads_wait_at_once() {
    const RUNS: usize = 5000;
    let (all_waiting, threads) = (Arc::new(Barrier::new(RUNS)), Arc::new(Mutex::new(HashSet::new())));
    let meet = Tool::new_async("meet", move |_| {
        let all_waiting = Arc::clone(&all_waiting);
        async move { Ok(all_waiting.wait().await.is_leader()) }
    });
    let runtime = open_to_tools().tool(meet).build().unwrap();
    let (script, used) = (runtime.compile("meet()\nprint()").unwrap(), Arc::clone(&threads));
    let options = RunOptions::new()
        .change_limits(|limits| limits.time *= 10)
        .on_output(move |_| used.lock().unwrap().extend([std::thread::current().id()]));
    let runs: Vec<_> =
        (0..RUNS).map(|_| tokio::spawn(runtime.run_async(script.clone(), options.clone()))).collect();
    for run in runs {
        printed(run.await.unwrap());
    }
    assert!(threads.lock().unwrap().len() < RUNS / 10);
}

#[tokio::test]
async fn runs_that_compute_or_block_do_not_keep_another_from_its_turn() {
    let released = Cancel::new();
    let block = Tool::new("block", |call| Ok(call.cancellation().wait(std::time::Duration::MAX))).inline();
    let runtime = open_to_tools().tool(block).build().unwrap();
    let cores = std::thread::available_parallelism().unwrap().get();
    let start = |script| tokio::spawn(runtime.run_async(script, RunOptions::new().cancel(released.clone())));
    let others: Vec<_> = ["block()", "while True: pass"].repeat(cores + 1).into_iter().map(start).collect();
    assert_eq!(printed(start("import time\ntime.sleep(0.05)\nprint(1)").await.unwrap()), "1\n");
    released.cancel();
    for other in others {
        assert_ne!(other.await.unwrap().error().and_then(|error| error.limit()), Some(tidegate::Limit::Time));
    }
}
