use std::time::Duration;

use tidegate::{Answer, Cancel, Error, Limits, RunOptions, Status, Tool, Verdict};

use super::{Site, suspending};
use crate::embedding::{Log, assert_says, ended, printed};

#[test]
fn a_resume_repeats_nothing_and_reports_the_whole_run() {
    let (site, live) = (Site::new(), Log::default());
    let run = site.suspend("print(note(to='1'))\nsend(to='a')\nprint('sent')\nnote(to='2')");
    let sink = live.clone();
    let options = RunOptions::new().answered_by("ada").on_output(move |text| sink.add(text));
    let report = site.runtime().resume(&run, Answer::Approve, options).unwrap();
    assert_eq!(
        report.requests().iter().map(|request| request.approver()).collect::<Vec<_>>(),
        [None, Some("ada"), None]
    );
    assert_eq!((printed(report).as_str(), live.entries().concat().as_str()), ("done\nsent\n", "sent\n"));
    assert_eq!(site.log.entries(), ["note 1", "send a", "note 2"]);
    assert!(matches!(
        site.runtime().resume(&run, Answer::Approve, RunOptions::new()),
        Err(Error::NotWaiting { .. })
    ));
}

#[test]
fn gathered_calls_finish_before_a_suspension_and_replay_in_their_order() {
    let site = Site::new();
    let runtime = || {
        let log = site.log.clone();
        let slow = Tool::new("slow", move |call| {
            let ms = call.argument("ms")?;
            call.cancellation().wait(Duration::from_millis(ms));
            log.add(ms);
            Ok(ms)
        });
        site.builder("[[allow]]\ncapability = 'tool.invoke'\ntarget = 'slow'\nread_only = true")
            .tool(slow)
            .build()
            .unwrap()
    };
    let script = "
import asyncio
order = []
async def wait(ms):
    order.append(await slow(ms=ms))
async def mail(to):
    await slow(ms=20)
    order.append(await send(to=to, body=str(order)))
await asyncio.gather(wait(120), mail('a'), wait(1), mail('b'))
print(len(order))
order";
    let waiting = ended(runtime().run_with(script, suspending()), Status::Suspended);
    assert_eq!(site.log.entries().len(), 4);
    let approve = || runtime().resume(waiting.run_id(), Answer::Approve, RunOptions::new()).unwrap();
    let _ = ended(approve(), Status::Suspended);
    let report = ended(approve(), Status::Completed);
    assert_eq!(runtime().replay(waiting.run_id()).unwrap().value(), report.value());
    let mut effects = site.log.entries();
    effects.sort();
    assert_eq!(effects, ["1", "120", "20", "20", "send a", "send b"]);
}

#[test]
fn a_replay_changes_nothing_and_needs_no_tool_or_grant() {
    let site = Site::new();
    let script = "import time\nwrite_file('a', fetch())\ntry:\n    agent_call('nobody', {})\nexcept PermissionError:\n    print(time.time(), tool_list())\n1 / 0";
    let report = site.runtime().run(script);
    std::fs::remove_file(site.path("ws/a")).unwrap();
    let bare =
        tidegate::Runtime::builder().policy(tidegate::DenyAll).state(site.path("state")).build().unwrap();
    let journal = bare.journal(report.run_id()).unwrap();
    let json = |report| serde_json::to_value(report).unwrap();
    assert_eq!(json(&bare.replay(report.run_id()).unwrap()), json(&report));
    assert!(!site.path("ws/a").exists() && site.log.entries() == ["fetch"]);
    assert_eq!(bare.journal(report.run_id()).unwrap(), journal);
}

#[test]
fn suspended_and_timed_out_runs_replay_as_they_were_recorded() {
    let site = Site::new();
    let run = site.suspend("print(1)\nsend(to='a')");
    assert_eq!(ended(site.runtime().replay(&run).unwrap(), Status::Suspended).output(), "1\n");
    let mut limits = Limits::default();
    limits.time = Duration::from_millis(200);
    let late = site.runtime().run_with("print(note())\nwhile True: pass", RunOptions::new().limits(limits));
    assert_eq!(site.runtime().replay(late.run_id()).unwrap().error(), late.error());
}

#[test]
fn an_approval_can_expire() {
    let site = Site::new();
    let run = site.suspend("send(to='a')");
    let report = site.builder("").approval_ttl(Duration::ZERO).build().unwrap().resume(
        &run,
        Answer::Approve,
        RunOptions::new(),
    );
    assert_says(ended(report.unwrap(), Status::Denied).error().unwrap(), "expired");
    assert!(site.log.entries().is_empty());
}

#[test]
fn a_tightened_policy_stops_what_was_allowed_and_not_yet_done() {
    let site = Site::new();
    let run = site.suspend(
        "import asyncio\nawait note(to='early')\nawait asyncio.gather(note(to='late'), send(to='a'))",
    );
    let tightened = site.builder("[[deny]]\ncapability = 'tool.invoke'\ntarget = 'note'").build().unwrap();
    let report = ended(tightened.resume(&run, Answer::Approve, RunOptions::new()).unwrap(), Status::Denied);
    assert_eq!(
        report.requests().iter().map(|request| request.decision()).collect::<Vec<_>>(),
        [Verdict::Allow, Verdict::Deny, Verdict::Allow]
    );
    assert!(!site.log.entries().contains(&"note late".to_owned()));
}

#[test]
fn secrets_are_read_again_and_must_not_have_changed() {
    let site = Site::new();
    let runtime = |token: &str| site.builder("").environment([("TOKEN", token)]).build().unwrap();
    std::fs::write(site.path("ws/.env"), "A=hunter2-file").unwrap();
    let script = "a, b = read_file('.env'), env_get('TOKEN')\ntry:\n    read_file(b)\nexcept OSError:\n    send(to='a')\nassert a[-4:] + b[-3:] == 'fileenv'";
    let waiting = ended(runtime("hunter2-env").run_with(script, suspending()), Status::Suspended);
    let resume = |token| runtime(token).resume(waiting.run_id(), Answer::Approve, RunOptions::new());
    assert_says(resume("rotated").unwrap_err(), "env TOKEN (line 1) has changed");
    printed(resume("hunter2-env").unwrap());
    assert!(!site.stored_text().contains("hunter2"));
    std::fs::write(site.path("ws/.env"), "A=rotated").unwrap();
    assert_says(runtime("hunter2-env").replay(waiting.run_id()).unwrap_err(), "fs.read .env");
}

#[test]
fn a_run_resumes_only_in_its_own_workspace() {
    let site = Site::new();
    let run = site.suspend("send(to='a')");
    let elsewhere = tempfile::tempdir().unwrap();
    let moved = site.builder("").workspace(elsewhere.path()).build().unwrap();
    assert_says(
        moved.resume(&run, Answer::Approve, RunOptions::new()).unwrap_err(),
        "began in the workspace",
    );
    printed(site.approve(&run));
}

#[test]
fn a_sessions_entry_resumes_in_another_process_with_its_variables_and_labels() {
    let site = Site::new();
    let mut session = site.runtime().session();
    printed(session.run("name = 'ada'\nprint(fetch())"));
    let _ = ended(session.run("oops ("), Status::Failed);
    let cancel = Cancel::new();
    let cancelling = RunOptions::new().cancel(cancel.clone()).on_output(move |_| cancel.cancel());
    let _ =
        ended(session.run_with("turns = 0\nprint()\nwhile True:\n    turns += 1", cancelling), Status::Limit);
    let _ = ended(
        session.run_with("name += '!'\nsend(to='dropped')\nname = 'wrong'", suspending()),
        Status::Suspended,
    );
    let waiting =
        ended(session.run_with("send(to=name, body=turns)\nnote(to='me')", suspending()), Status::Suspended);

    assert_says(ended(site.approve(waiting.run_id()), Status::Denied).error().unwrap(), "fetch");
    assert_says(session.resume(Answer::Approve, RunOptions::new()).unwrap_err(), "resumed elsewhere");
    assert_eq!(site.log.entries(), ["fetch", "send ada!"]);
}

#[test]
fn an_entry_that_its_session_resumed_is_no_longer_waiting() {
    let site = Site::new();
    let mut session = site.runtime().session();
    let waiting = session.run_with("print(send(to='a'))", suspending());
    printed(session.resume(Answer::Approve, RunOptions::new()).unwrap());
    assert!(site.runtime().resume(waiting.run_id(), Answer::Approve, RunOptions::new()).is_err());
    assert_eq!(printed(site.runtime().replay(waiting.run_id()).unwrap()), "done\n");
}

#[test]
fn staged_writes_cross_a_suspension_and_are_kept_after_a_failure() {
    let site = Site::new();
    let staging = || site.builder("[fs]\nwrites = 'staged'").build().unwrap();
    let waiting = staging()
        .run_with("write_file('a', 'one')\nsend(to='a')\nwrite_file('b', read_file('a'))", suspending());
    assert!(!waiting.staged().unwrap().applied() && staging().apply(waiting.run_id()).is_err());
    let report = staging().resume(waiting.run_id(), Answer::Approve, RunOptions::new()).unwrap();
    assert_eq!(
        (report.staged().unwrap().paths(), report.staged().unwrap().applied()),
        (&["a".to_owned(), "b".to_owned()][..], true)
    );

    let failed = staging().run("append_file('b', ' two')\n1 / 0");
    assert_eq!(failed.staged().unwrap().reason(), Some("the run ended as failed"));
    assert_says(staging().diff(failed.run_id()).unwrap()[0].diff(), "+one two");
    assert_eq!(staging().apply(failed.run_id()).unwrap(), ["b"]);
    assert_eq!(std::fs::read_to_string(site.path("ws/b")).unwrap(), "one two");
    assert_says(staging().apply(failed.run_id()).unwrap_err(), "no staged writes");
}
