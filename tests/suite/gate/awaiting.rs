//! Tool calls in async code.

use std::sync::{Arc, Barrier};

use serde_json::json;
use tidegate::{CapabilityDecision, CapabilityRequest, Limits, RunOptions, Status, Tool};

use super::{anything, error, logger, open_runtime, output};

#[test]
fn gathered_calls_overlap() {
    // No call returns until all have started.
    let barrier = Arc::new(Barrier::new(8));
    let meet = Tool::new("meet", move |call| {
        barrier.wait();
        call.argument::<i64>("n")
    });
    let script = "import asyncio\nprint(await asyncio.gather(*(meet(n=n) for n in range(8)), 'plain'))";
    assert_eq!(
        output(&open_runtime().tool(meet).build().unwrap().run(script)),
        "[0, 1, 2, 3, 4, 5, 6, 7, 'plain']\n"
    );
}

#[test]
fn the_nearest_script_frame_decides_whether_a_call_is_awaitable() {
    let script = "import asyncio
def plain():
    return echo(n=1)['n']
async def main():
    later = lambda: echo(n=2)
    print(plain(), (await later())['n'], await asyncio.to_thread(plain))
asyncio.run(main())";
    assert_eq!(output(&open_runtime().build().unwrap().run(script)), "1 2 1\n");
}

#[test]
fn a_call_that_is_never_awaited_fails_the_run() {
    let (send, sent) = logger("send");
    let runtime = open_runtime().tool(send).build().unwrap();
    let report = runtime.run("import asyncio\nasync def main():\n    send(to='a')\nasyncio.run(main())");
    assert_eq!(
        error(&report),
        "RuntimeError: the call of send was never awaited, so it was not made: write `await` before it"
    );
    assert_eq!((report.error().unwrap().line(), sent.lock().unwrap().len()), (Some(3), 0));
    assert!(error(&runtime.run("await 0\necho(a=1)['a']")).contains("write `await` before the call"));
    assert_eq!(
        runtime.run("import asyncio\nasyncio.create_task(send()).cancel()\nawait 0").status(),
        Status::Completed
    );
}

#[test]
fn a_forgotten_task_still_finishes_its_change() {
    let (send, sent) = logger("send");
    let policy = |_: &CapabilityRequest<'_>| CapabilityDecision::allow();
    let script = "import asyncio\nasync def main():\n    asyncio.create_task(send(n=1))\nasyncio.run(main())";
    output(&open_runtime().policy(policy).tool(send).build().unwrap().run(script));
    assert_eq!(*sent.lock().unwrap(), [json!({"n": 1})]);
}

#[test]
fn errors_and_denials_arrive_where_the_call_is_awaited() {
    let policy = |request: &CapabilityRequest<'_>| match request.target() {
        "wipe" => CapabilityDecision::deny("no"),
        _ => anything(request),
    };
    let runtime = open_runtime().policy(policy).build().unwrap();
    let script = "import asyncio
calls = [echo(), broken(), tools.wipe()]
print([type(each).__name__ for each in await asyncio.gather(*calls, return_exceptions=True)])
await asyncio.gather(tools.wipe())";
    let report = runtime.run(script);
    assert_eq!(
        (report.output(), report.status()),
        ("['dict', 'ToolError', 'PermissionError']\n", Status::Denied)
    );
    assert_eq!(report.requests().iter().map(|request| request.line()).collect::<Vec<_>>(), [2, 2, 2, 4]);
}

#[test]
fn a_timeout_abandons_a_call_that_hangs() {
    let hang = Tool::new_async("hang", |_| std::future::pending::<Result<(), tidegate::ToolError>>());
    let script = "import asyncio
try:
    await asyncio.wait_for(hang(), 0.01)
except TimeoutError:
    print('gave up')";
    assert_eq!(output(&open_runtime().tool(hang).build().unwrap().run(script)), "gave up\n");
}

#[test]
fn a_deadlock_is_an_error() {
    let report = open_runtime().build().unwrap().run("import asyncio\nawait asyncio.Event().wait()");
    assert!(error(&report).starts_with("RuntimeError: deadlock"));
}

#[test]
fn what_natives_share_outlives_an_entry() {
    let mut session = open_runtime().build().unwrap().session();
    output(&session.run("from zoneinfo import ZoneInfo\n_ = str(ZoneInfo('Asia/Tokyo'))"));
    let after_collections = "for n in range(40_000):\n    garbage = slice(n)\nprint(ZoneInfo('Asia/Tokyo'))";
    assert_eq!(output(&session.run(after_collections)), "Asia/Tokyo\n");
}

#[test]
fn a_session_survives_a_limit_inside_the_loop() {
    let mut limits = Limits::default();
    limits.fuel = Some(200_000);
    let mut session = open_runtime().build().unwrap().session();
    let spin = "import asyncio\nwhile True:\n    await asyncio.sleep(0)";
    assert_eq!(session.run_with(spin, RunOptions::new().limits(limits)).status(), Status::Limit);
    assert_eq!(output(&session.run("print(await echo(n=1))")), "{'n': 1}\n");
}
