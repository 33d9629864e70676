//! A run that waited goes on under the policy of the day.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use tidegate::{
    Answer, Cancellation, Capability, CapabilityDecision, CapabilityRequest, Question, Report, RunOptions,
    RuntimeBuilder, Status,
};

use super::{Site, suspending};
use crate::embedding::{assert_says, ended, printed, under};

const STAGED: &str = "[fs]\nwrites = 'staged'\n";

#[track_caller]
fn approved_under(before: RuntimeBuilder, script: &str, after: RuntimeBuilder) -> Report {
    let waiting = ended(before.build().unwrap().run_with(script, suspending()), Status::Suspended);
    after.build().unwrap().resume(waiting.run_id(), Answer::Approve, RunOptions::new()).unwrap()
}

#[test]
fn both_ends_of_a_rename_are_judged_again() {
    let asking = "[[ask]]\ncapability = 'fs.write'\ntarget = 'a'\n";
    for tightened in [
        "[floor]\nprotect = ['b']",
        "[[deny]]\ncapability = 'fs.write'\ntarget = 'b'",
        "[[deny]]\ncapability = 'fs.read'\ntarget = 'a'",
    ] {
        let site = Site::new();
        std::fs::write(site.path("ws/a"), "").unwrap();
        let after = site.builder(&format!("{asking}{tightened}"));
        let _ = ended(approved_under(site.builder(asking), "rename_file('a', 'b')", after), Status::Denied);
        assert!(site.path("ws/a").exists(), "{tightened}");
    }
}

#[test]
fn both_capabilities_of_a_syscall_are_judged_again() {
    let asking = "[[ask]]\ncapability = 'syscall'\n";
    for (script, capability) in [
        ("syscall('sys.v1.note', {})", "memory.write"),
        ("syscall('sys.v1.memory.put', {'key': 'k', 'value': 1})", "syscall"),
    ] {
        let site = Site::new();
        let builder =
            |rules: &str| site.builder(rules).syscall(site.log.tool("sys.v1.note"), Capability::MemoryWrite);
        let after = builder(&format!("{asking}[[deny]]\ncapability = '{capability}'"));
        let _ = ended(approved_under(builder(asking), script, after), Status::Denied);
        assert!(site.log.entries().is_empty());
    }
}

#[test]
fn a_tool_that_is_no_longer_read_only_meets_the_guard() {
    let site = Site::new();
    let builder = |read_only: bool| {
        let rules = format!(
            "[[allow]]\ncapability = 'tool.invoke'\nread_only = {read_only}\n\
             [[ask]]\ncapability = 'tool.invoke'\ntarget = 'send'"
        );
        let tools = ["fetch", "note", "send"].map(|name| site.log.tool(name));
        tools.into_iter().fold(under(&rules).state(site.path("state")), RuntimeBuilder::tool)
    };
    let script = "import asyncio\nawait fetch()\nawait asyncio.gather(note(), send())";
    let report = ended(approved_under(builder(true), script, builder(false)), Status::Denied);
    assert_says(report.error().unwrap(), "untrusted");
    assert!(!site.log.entries().contains(&"note".to_owned()));
}

#[test]
fn staged_writes_that_are_now_denied_are_not_applied() {
    let site = Site::new();
    let after = site.builder(&format!("{STAGED}[[deny]]\ncapability = 'fs.write'\ntarget = 'a'"));
    let report = approved_under(site.builder(STAGED), "write_file('a', '')\nsend()", after);
    assert_says(ended(report, Status::Failed).error().unwrap(), "fs.write a (line 1)");
    assert!(!site.path("ws/a").exists());
}

#[test]
fn a_run_that_began_to_stage_goes_on_staging() {
    let site = Site::new();
    let script = "write_file('a', '')\nsend()\nwrite_file('b', '')";
    printed(approved_under(site.builder(STAGED), script, site.builder("")));
    assert!(site.path("ws/a").exists() && site.path("ws/b").exists());
}

#[test]
fn a_policy_that_changes_while_an_approver_thinks_has_the_last_word() {
    let (site, frozen) = (Site::new(), Arc::new(AtomicBool::new(false)));
    let flag = Arc::clone(&frozen);
    let policy = move |_: &CapabilityRequest<'_>| match flag.load(SeqCst) {
        true => CapabilityDecision::deny("frozen"),
        false => CapabilityDecision::no_objection(),
    };
    let approver = move |_: &Question, _: &Cancellation| {
        frozen.store(true, SeqCst);
        Answer::Approve
    };
    let report = site.stateless("").policy(policy).approver(approver).build().unwrap().run("send()");
    assert_says(ended(report, Status::Denied).error().unwrap(), "frozen");
    assert!(site.log.entries().is_empty());
}
