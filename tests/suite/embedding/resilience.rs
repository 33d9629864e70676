//! A run ends, and its runtime lives on, whatever the script or the host's own code does.

use std::sync::{Mutex, mpsc};
use std::time::Duration;

use tidegate::{
    Cancel, CapabilityDecision, CapabilityRequest, InMemoryStore, Limit, Limits, RunOptions, Runtime, Status,
    Tool,
};

use super::{assert_says, ended, open_to_tools, printed, under};

fn limited(change: impl FnOnce(&mut Limits)) -> RunOptions {
    let mut limits = Limits::default();
    change(&mut limits);
    RunOptions::new().limits(limits)
}

#[test]
fn each_limit_ends_the_run_uncaught_and_leaves_the_runtime_usable() {
    let runtime = Runtime::builder().build().unwrap();
    let cases = [
        (Limit::Time, limited(|limits| limits.time = Duration::from_millis(30)), "while True: pass"),
        (
            Limit::Time,
            limited(|limits| limits.time = Duration::from_millis(30)),
            "import time; time.sleep(600)",
        ),
        (Limit::Fuel, limited(|limits| limits.fuel = Some(1000)), "while True: pass"),
        (Limit::Memory, limited(|limits| limits.memory = 1 << 20), "x = 'a' * 10**7"),
        (Limit::Output, limited(|limits| limits.output = 10), "print('a' * 11)"),
        (Limit::Calls, limited(|limits| limits.calls = 0), "memory_keys()"),
        (Limit::SourceSize, limited(|limits| limits.source_size = 10), "pass"),
    ];
    for (limit, options, body) in cases {
        let report = runtime.run_with(format!("try:\n    {body}\nexcept BaseException:\n    pass"), options);
        assert_eq!(ended(report, Status::Limit).error().unwrap().limit(), Some(limit));
        assert_eq!(printed(runtime.run("print(1)")), "1\n");
    }
}

#[test]
fn the_policy_files_limits_apply() {
    let report = under("[limits]\nfuel = 500").build().unwrap().run("while True: pass");
    assert_eq!(report.error().unwrap().limit(), Some(Limit::Fuel));
}

#[test]
fn a_tool_that_hangs_does_not_hold_the_run() {
    let (release, hold) = mpsc::channel::<()>();
    let (hold, cancel) = (Mutex::new(hold), Cancel::new());
    let canceller = cancel.clone();
    let hang = Tool::new("hang", move |call| {
        if call.argument("cancel")? {
            canceller.cancel();
        }
        Ok(hold.lock().unwrap().recv().is_ok())
    });
    let runtime = open_to_tools().tool(hang).build().unwrap();
    let late =
        runtime.run_with("hang(cancel=False)", limited(|limits| limits.time = Duration::from_millis(50)));
    assert_eq!(late.error().unwrap().limit(), Some(Limit::Time));
    let cancelled = runtime.run_with("hang(cancel=True)", RunOptions::new().cancel(cancel));
    assert_eq!(cancelled.error().unwrap().limit(), Some(Limit::Cancelled));
    drop((runtime, release));
}

#[test]
fn a_cancel_stops_computation() {
    let cancel = Cancel::new();
    let options = RunOptions::new().cancel(cancel.clone()).on_output(move |_| cancel.cancel());
    let report = Runtime::builder().build().unwrap().run_with("print()\nwhile True: pass", options);
    assert_eq!(report.error().unwrap().limit(), Some(Limit::Cancelled));
}

#[test]
fn a_panic_in_a_policy_or_a_floor_denies() {
    let policy = |_: &CapabilityRequest<'_>| -> CapabilityDecision { panic!("policy") };
    let floor = |_: &CapabilityRequest<'_>| -> Option<String> { panic!("floor") };
    for builder in
        [Runtime::builder().policy(policy), under("[[allow]]\ncapability = 'memory.read'").floor(floor)]
    {
        assert_says(
            ended(builder.build().unwrap().run("memory_keys()"), Status::Denied).error().unwrap(),
            "panicked",
        );
    }
}

#[test]
fn a_panic_in_a_listener_changes_nothing() {
    let options = RunOptions::new().on_output(|_| panic!("output")).on_event(|_| panic!("event"));
    assert_eq!(printed(Runtime::builder().build().unwrap().run_with("print(1)", options)), "1\n");
}

#[test]
fn refusals_do_not_grow_the_report_with_their_targets() {
    let script = "for _ in range(20):\n    try:\n        memory_get('k' * 900)\n    except PermissionError:\n        pass";
    let report = ended(Runtime::builder().build().unwrap().run(script), Status::Completed);
    assert_eq!(report.requests().len(), 20);
    assert!(report.requests().iter().all(|request| request.target().len() < 600));
}

#[test]
fn everything_works_on_a_small_stack() {
    let script = "
import json
def down(n):
    return down(n + 1)
try:
    down(0)
except RecursionError:
    print('caught')
deep = []
for _ in range(95):
    deep = [deep]
memory_put('deep', deep)
print(json.dumps(echo(value=memory_get('deep'))['value']) == repr(deep))
deep";
    let work = move || {
        let rules = "[[allow]]\ncapability = ['memory.read', 'memory.write', 'tool.invoke']";
        let schema = serde_json::json!({"additionalProperties": {"type": "array"}});
        let echo = Tool::new("echo", |call| Ok(call.arguments().clone())).input_schema(schema).inline();
        let runtime = under(rules).tool(echo).store(InMemoryStore::new()).build().unwrap();
        let report = runtime.run(script);
        assert!(serde_json::to_string(&report).unwrap().len() + report.render(1000).len() > 380);
        printed(runtime.replay(report.run_id()).unwrap())
    };
    let thread = std::thread::Builder::new().stack_size(512 << 10).spawn(work).unwrap();
    assert_eq!(thread.join().unwrap(), "caught\nTrue\n");
}

/// The benchmarks run the same at full size, and watch the process's memory.
#[test]
fn runs_on_many_threads_share_nothing() {
    let runtime = open_to_tools().tool(Tool::new("echo", |call| call.argument::<i64>("n"))).build().unwrap();
    let script = "
try:
    left
except NameError:
    left = [n]
left.append(left)
echo(n=left[0])";
    let script = runtime.compile(script).unwrap();
    std::thread::scope(|scope| {
        for thread in 0..8 {
            let (runtime, script) = (&runtime, &script);
            scope.spawn(move || {
                for n in thread * 100..thread * 100 + 50 {
                    let report =
                        ended(runtime.run_with(script, RunOptions::new().input("n", n)), Status::Completed);
                    assert_eq!((report.value().as_i64(), report.requests().len()), (Some(n), 1));
                }
            });
        }
    });
}
