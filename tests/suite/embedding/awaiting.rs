//! Runs that are awaited, under tokio.

use std::sync::Arc;
use std::time::Duration;

use tidegate::{Answer, EventKind, Limit, Limits, RunOptions, Status, Tool};
use tokio::sync::{Barrier, mpsc};

use super::{Log, ended, open_to_tools, printed, under};

#[tokio::test]
async fn async_tools_overlap_on_the_callers_executor() {
    let barrier = Arc::new(Barrier::new(5));
    let meet = Tool::new_async("meet", move |call| {
        let barrier = Arc::clone(&barrier);
        async move {
            tokio::time::sleep(Duration::from_millis(1)).await;
            barrier.wait().await;
            call.argument::<u8>("n")
        }
    });
    let runtime = open_to_tools().tool(meet).tool(Tool::new("plain", |_| Ok(9))).build().unwrap();
    let script = "import asyncio\nprint(await asyncio.gather(plain(), *[meet(n=n) for n in range(5)]))";
    let report = tokio::spawn(runtime.run_async(script, RunOptions::new())).await.unwrap();
    assert_eq!(printed(report), "[9, 0, 1, 2, 3, 4]\n");
}

#[test]
fn an_async_tool_also_serves_a_blocking_run() {
    let runtime = open_to_tools().tool(Tool::new_async("soon", |_| async { Ok(1) })).build().unwrap();
    assert_eq!(printed(runtime.run("print(soon())")), "1\n");
}

#[tokio::test]
async fn a_busy_script_leaves_the_executor_free_and_stops_when_dropped() {
    let (started, mut has_started) = mpsc::unbounded_channel();
    let (end, mut has_ended) = mpsc::unbounded_channel();
    let options = RunOptions::new().on_output(move |_| started.send(()).unwrap()).on_event(move |event| {
        if let EventKind::Ended { error, .. } = event.kind() {
            end.send(error.as_ref().and_then(|error| error.limit())).unwrap();
        }
    });
    tokio::select! {
        report = open_to_tools().build().unwrap().run_async("print()\nwhile True: pass", options) => panic!("{report:?}"),
        _ = has_started.recv() => {}
    }
    assert_eq!(has_ended.recv().await, Some(Some(Limit::Cancelled)));
}

#[tokio::test]
async fn an_async_tool_that_never_ends_does_not_hold_the_run() {
    let never = Tool::new_async("never", |_| std::future::pending::<Result<(), _>>());
    let mut limits = Limits::default();
    limits.time = Duration::from_millis(50);
    let report = open_to_tools()
        .tool(never)
        .limits(limits)
        .build()
        .unwrap()
        .run_async("never()", RunOptions::new())
        .await;
    assert_eq!(report.error().unwrap().limit(), Some(Limit::Time));
}

#[tokio::test]
async fn approvers_sessions_and_resumes_can_be_awaited() {
    let log = Log::default();
    let runtime = under("[[ask]]\ncapability = 'tool.invoke'").tool(log.tool("send")).build().unwrap();
    let options = RunOptions::new().async_approver(|question| async move {
        tokio::task::yield_now().await;
        if question.arguments()[0].value().as_str() == Some("a") { Answer::Approve } else { Answer::Suspend }
    });
    let mut session = runtime.session();
    let _ = ended(session.run_async("send(to='a')\nsend(to='b')", options.clone()).await, Status::Suspended);
    let _ = ended(session.resume_async(Answer::Approve, RunOptions::new()).await.unwrap(), Status::Completed);
    let waiting = ended(runtime.run_async("send(to='c')", options).await, Status::Suspended);
    let _ = ended(
        runtime.resume_async(waiting.run_id(), Answer::Approve, RunOptions::new()).await.unwrap(),
        Status::Completed,
    );
    assert_eq!(log.entries(), ["send a", "send b", "send c"]);
}
