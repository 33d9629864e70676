//! What the runtime costs around a script: starting, governed calls, the journal, and threads.
#![expect(clippy::unwrap_used, reason = "a benchmark that can't set itself up should stop")]

use std::time::{Duration, Instant};

use criterion::{BatchSize, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use tempfile::TempDir;
use tidegate::{
    Answer, Limits, Policy, Report, RunOptions, Runtime, RuntimeBuilder, Script, Session, Status, Tool,
};

fn under(rules: &str) -> RuntimeBuilder {
    let mut limits = Limits::default();
    limits.calls = u64::MAX;
    limits.time = Duration::from_secs(600);
    Runtime::builder().policy(Policy::from_toml(&format!("version = 1\n{rules}")).unwrap()).limits(limits)
}

/// A policy of `count` rules, of which one allows `noop`.
fn with_rules(count: usize) -> RuntimeBuilder {
    let rule = |target: &str| {
        format!("[[allow]]\ncapability = 'tool.invoke'\ntarget = '{target}'\nread_only = true\n")
    };
    let others =
        (1..count).map(|n| rule(&if n % 2 == 0 { format!("tool_{n}") } else { format!("group_{n}_*") }));
    under(&others.chain([rule("noop")]).collect::<String>())
}

fn noop() -> Tool {
    Tool::new("noop", |_| Ok(()))
}

fn completed(report: Report) {
    assert_eq!(report.status(), Status::Completed, "{:?}", report.error());
}

/// Measures one `statement`, as a share of runs that each repeat it up to 1,000 times.
fn each(c: &mut Criterion, name: &str, runtime: &Runtime, statement: &str) {
    let script = runtime.compile(&format!("for _ in range(n):\n    {statement}")).unwrap();
    c.bench_function(name, |bencher| {
        bencher.iter_custom(|total| {
            let began = Instant::now();
            for done in (0..total).step_by(1000) {
                completed(runtime.run_with(&script, RunOptions::new().input("n", (total - done).min(1000))));
            }
            began.elapsed()
        });
    });
}

fn starting(c: &mut Criterion) {
    let runtime = under("").build().unwrap();
    let compiled = runtime.compile("1 + 2").unwrap();
    c.bench_function("start/compile and run 1 + 2", |b| b.iter(|| completed(runtime.run("1 + 2"))));
    c.bench_function("start/run 1 + 2", |b| b.iter(|| completed(runtime.run(&compiled))));
    c.bench_function("start/import four modules", |b| {
        b.iter(|| completed(runtime.run("import json, re, datetime, collections")))
    });
    c.bench_function("start/build a runtime", |b| b.iter(|| Runtime::builder().build().unwrap()));
}

fn calls(c: &mut Criterion) {
    for count in [20, 1000] {
        each(
            c,
            &format!("call/inline, {count} rules"),
            &with_rules(count).tool(noop().inline()).build().unwrap(),
            "noop()",
        );
    }
    each(c, "call/pooled, 20 rules", &with_rules(20).tool(noop()).build().unwrap(), "noop()");
}

fn journal(c: &mut Criterion) {
    let rules = "[[allow]]\ncapability = ['fs.read', 'fs.write']";
    let (workspace, state) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let plain = under(rules).workspace(workspace.path());
    for (kind, builder) in [("plain", plain.clone()), ("journalled", plain.state(state.path()))] {
        let runtime = builder.build().unwrap();
        completed(runtime.run("write_file('a', 'x' * 100)"));
        each(c, &format!("file/{kind} read"), &runtime, "read_file('a')");
        each(c, &format!("file/{kind} write"), &runtime, "write_file('a', 'x' * 100)");
    }
}

fn resuming(c: &mut Criterion) {
    let rules =
        "[[allow]]\ncapability = 'tool.invoke'\nread_only = true\n[[ask]]\ncapability = 'memory.read'";
    let state = TempDir::new().unwrap();
    let runtime = under(rules).tool(noop().inline()).state(state.path()).build().unwrap();
    let suspend = || {
        runtime.run_with(
            "for n in range(10_000):\n    noop(n=n)\nmemory_keys()",
            RunOptions::new().suspend_on_ask(true),
        )
    };
    let resume = |waiting: Report| {
        completed(runtime.resume(waiting.run_id(), Answer::Approve, RunOptions::new()).unwrap())
    };
    c.benchmark_group("resume").sample_size(10).bench_function("10,000 recorded calls", |bencher| {
        bencher.iter_batched(suspend, resume, BatchSize::PerIteration);
    });
}

/// An entry as a model writes them: it calls a tool, keeps something, and prints.
fn ordinary_entry(n: usize) -> String {
    let slot = n % 50;
    format!(
        "noop()\nrows{slot} = [{{'id': i, 'total': i * {n}}} for i in range(20)]\nprint(sum(r['total'] for r in rows{slot}))"
    )
}

fn sessions(c: &mut Criterion) {
    let state = TempDir::new().unwrap();
    let runtime = with_rules(20).tool(noop().inline()).state(state.path()).build().unwrap();
    let session_of = |name: &str, entries| {
        runtime.remove_session(name).unwrap();
        let mut session = runtime.open_session(name).unwrap();
        (0..entries).for_each(|n| completed(session.run(ordinary_entry(n))));
        session
    };
    let mut group = c.benchmark_group("session");
    drop(session_of("reopened", 200));
    // A check replays the entries as a run would, and adds none.
    let reopen = || runtime.open_session("reopened").unwrap().check("rows49", &RunOptions::new()).unwrap();
    group.sample_size(10).bench_function("reopen 200 entries", |bencher| {
        bencher.iter(|| assert_eq!(reopen().status(), Status::Completed));
    });
    for entries in [10, 2000] {
        let ten_more =
            |session: &mut Session| (0..10).for_each(|n| completed(session.run(ordinary_entry(n))));
        group.sampling_mode(SamplingMode::Flat).bench_function(
            format!("10 entries after {entries}"),
            |bencher| {
                bencher.iter_batched_ref(|| session_of("open", entries), ten_more, BatchSize::PerIteration);
            },
        );
    }
}

fn overlap(c: &mut Criterion) {
    const WAIT: Duration = Duration::from_millis(200);
    const SCRIPT: &str = "import asyncio\nawait asyncio.gather(*[noop() for _ in range(20)])";
    let blocking =
        with_rules(1).tool(Tool::new("noop", |call| Ok(call.cancellation().wait(WAIT)))).build().unwrap();
    let sleeper = Tool::new_async("noop", |_| async {
        tokio::time::sleep(WAIT).await;
        Ok(())
    });
    let awaited = with_rules(1).tool(sleeper).build().unwrap();
    let executor = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let mut group = c.benchmark_group("gather 20 calls of 200 ms");
    group.sample_size(10).bench_function("blocking", |b| b.iter(|| completed(blocking.run(SCRIPT))));
    group.bench_function("async", |b| {
        b.iter(|| completed(executor.block_on(awaited.run_async(SCRIPT, RunOptions::new()))))
    });
}

/// What is measured beyond 300 ms is the cost of the runs.
fn waiting(c: &mut Criterion) {
    let sleeper = Tool::new_async("noop", |_| async {
        tokio::time::sleep(Duration::from_millis(300)).await;
        Ok(())
    });
    let runtime = with_rules(1).tool(sleeper).build().unwrap();
    let executor = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    c.benchmark_group("waiting").sample_size(10).bench_function("5,000 runs of one 300 ms call", |bencher| {
        bencher.iter(|| {
            let start = |_| executor.spawn(runtime.run_async("noop()", RunOptions::new()));
            let runs: Vec<_> = (0..5000).map(start).collect();
            runs.into_iter().for_each(|run| completed(executor.block_on(run).unwrap()));
        });
    });
}

/// What is measured beyond 20 ms is the time from the deadline to the return.
fn stopping(c: &mut Criterion) {
    let hang = Tool::new("noop", |_| {
        std::thread::sleep(Duration::from_secs(1));
        Ok(())
    });
    let mut limits = Limits::default();
    limits.time = Duration::from_millis(20);
    let runtime = with_rules(1).tool(hang).limits(limits).build().unwrap();
    let mut group = c.benchmark_group("stop at a 20 ms deadline");
    for (name, script) in [("loop", "while True: pass"), ("hung tool", "noop()")] {
        group
            .sample_size(10)
            .bench_function(name, |b| b.iter(|| assert_eq!(runtime.run(script).status(), Status::Limit)));
    }
}

/// Each thread does the same runs, so twice the throughput is perfect scaling.
fn threads(c: &mut Criterion) {
    const RUNS: u64 = 100;
    let runtime = with_rules(20).tool(noop().inline()).build().unwrap();
    let script: Script = runtime.compile("noop()\nsum(len(str(n)) for n in range(5000))").unwrap();
    let mut group = c.benchmark_group("threads");
    for threads in [1, 2] {
        group.sample_size(20).throughput(Throughput::Elements(threads * RUNS)).bench_function(
            threads.to_string(),
            |bencher| {
                bencher.iter(|| {
                    std::thread::scope(|scope| {
                        for _ in 0..threads {
                            scope.spawn(|| (0..RUNS).for_each(|_| completed(runtime.run(&script))));
                        }
                    });
                });
            },
        );
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(2));
    targets = starting, calls, journal, resuming, sessions, overlap, waiting, stopping, threads
}
criterion_main!(benches);
