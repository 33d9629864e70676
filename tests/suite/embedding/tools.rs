use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, mpsc};
use std::time::Duration;

use serde_json::json;
use tidegate::{Capability, Limits, Runtime, Status, Tool, ToolError};

use super::{Log, assert_says, ended, open_to_tools, printed, under};

const LONG: Duration = Duration::from_secs(60);

fn caught(call: &str) -> String {
    format!("try:\n    {call}\nexcept Exception as error:\n    print(type(error).__name__, error)")
}

#[test]
fn a_failure_or_a_panic_is_a_tool_error() {
    let panics = |name| Tool::new(name, |_| -> Result<(), _> { panic!("private detail") });
    let runtime = open_to_tools()
        .tool(Tool::new("fails", |_| Ok("x".parse::<u8>()?)))
        .tool(Tool::new("refuses", |_| Err::<(), _>(ToolError::new("no"))))
        .tool(panics("pooled"))
        .tool(panics("inline").inline())
        .tool(Tool::new_async("later", |_| async { None::<()>.ok_or_else(|| panic!("private detail")) }))
        .build()
        .unwrap();
    assert_eq!(printed(runtime.run(caught("fails()"))), "ToolError invalid digit found in string\n");
    assert_eq!(printed(runtime.run(caught("refuses()"))), "ToolError no\n");
    for name in ["pooled", "inline", "later"] {
        let said = printed(runtime.run(caught(&format!("{name}()"))));
        assert_eq!(said, format!("ToolError {name} failed unexpectedly: it panicked\n"));
    }
}

#[test]
fn arguments_are_held_to_the_schema_before_the_call() {
    let log = Log::default();
    let schema = json!({"properties": {"to": {"type": "string"}, "cc": {}}, "required": ["to"]});
    let runtime = open_to_tools().tool(log.tool("send").input_schema(schema)).build().unwrap();
    assert_eq!(
        printed(runtime.run(caught("send(to=1)"))),
        "TypeError send(): `to` must be a string, not an integer\n"
    );
    assert_eq!(printed(runtime.run("print(send('ada'))")), "done\n");
    assert_eq!(log.entries(), ["send ada"]);
}

#[test]
fn results_are_held_to_the_tools_schema_and_to_the_scripts() {
    let tool = Tool::new("count", |_| Ok("three")).output_schema(json!({"type": "integer"}));
    let agent = Tool::new("reader", |call| Ok(json!({"asked": call.answer_schema().is_some()})));
    let runtime = open_to_tools().tool(tool).agent(agent).build().unwrap();
    assert_says(printed(runtime.run(caught("count()"))), "ToolError the result of count doesn't fit");
    assert_eq!(
        printed(runtime.run("print(agent_call('reader', {}, schema={'type': 'object'}))")),
        "{'asked': True}\n"
    );
    assert_says(
        printed(runtime.run(caught("agent_call('reader', {}, schema={'required': ['n']})"))),
        "`n` is required",
    );
}

#[test]
fn a_dotted_name_is_a_path_and_a_tool_knows_its_run() {
    let tool = Tool::new("github.who", |call| Ok([call.name(), call.tenant(), call.run_id()].join(" ")))
        .description("Who.");
    let runtime = open_to_tools().tool(tool).tenant("acme").build().unwrap();
    let report = runtime.run("print(tools.github.who(), tool_describe('github.who')['description'])");
    assert_eq!(report.output(), format!("github.who acme {} Who.\n", report.run_id()));
}

#[test]
fn a_call_that_times_out_raises_and_is_told_to_stop() {
    let (told, hear) = mpsc::channel();
    let slow = |name| {
        let told = told.clone();
        Tool::new(name, move |call| Ok(told.send(call.cancellation().wait(LONG))?))
    };
    let mut limits = Limits::default();
    limits.tool_time = Some(Duration::from_millis(20));
    let own = open_to_tools().tool(slow("slow").timeout(Duration::from_millis(20)));
    for builder in [own, open_to_tools().tool(slow("slow")).limits(limits)] {
        assert_says(
            printed(builder.build().unwrap().run(caught("slow()"))),
            "ToolError the call timed out after 20ms",
        );
        assert!(hear.recv().unwrap());
    }
}

#[test]
fn a_call_that_the_script_gives_up_on_is_told_to_stop() {
    let (told, hear) = mpsc::channel();
    let runtime =
        open_to_tools().tool(Tool::new("slow", move |call| Ok(told.send(call.cancellation().wait(LONG))?)));
    let script = format!("import asyncio\n{}", caught("await asyncio.wait_for(slow(), 0.05)"));
    assert_says(printed(runtime.build().unwrap().run(script)), "TimeoutError");
    assert!(hear.recv().unwrap());
}

#[test]
fn gathered_calls_overlap_up_to_the_setting() {
    let (barrier, active, most) = (Barrier::new(4), AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = Arc::clone(&most);
    // No call returns until four are under way, so this ends only if they overlap.
    let meet = Tool::new("meet", move |call| {
        seen.fetch_max(active.fetch_add(1, SeqCst) + 1, SeqCst);
        barrier.wait();
        active.fetch_sub(1, SeqCst);
        call.argument::<u8>("n")
    });
    let mut limits = Limits::default();
    limits.concurrency = 4;
    let runtime = open_to_tools().tool(meet).limits(limits).build().unwrap();
    let report = runtime.run("import asyncio\nprint(await asyncio.gather(*[meet(n=n) for n in range(8)]))");
    assert_eq!((printed(report).as_str(), most.load(SeqCst)), ("[0, 1, 2, 3, 4, 5, 6, 7]\n", 4));
}

#[test]
fn only_the_host_or_the_policy_can_vouch_that_a_tool_is_read_only() {
    let status = |rule: &str, mark: fn(Tool) -> Tool| {
        let builder = under(&format!("[[allow]]\ncapability = 'tool.invoke'\n{rule}"));
        builder.tool(mark(Log::default().tool("get"))).build().unwrap().run("get()\nget()").status()
    };
    assert_eq!(status("", |tool| tool), Status::Denied);
    assert_eq!(status("", Tool::read_only), Status::Completed);
    assert_eq!(status("", Tool::read_only_hint), Status::Denied);
    assert_eq!(status("trust_read_only_hint = true", Tool::read_only_hint), Status::Completed);
    assert_eq!(status("trust_read_only_hint = true", |tool| tool), Status::Denied);
}

#[test]
fn a_syscall_needs_the_capability_of_its_spec() {
    let service =
        Tool::new("sys.v1.mail.count", |_| Ok(3)).read_only().input_schema(json!({"required": ["box"]}));
    let with = |grants: &str| {
        let builder = under(&format!("[[allow]]\ncapability = {grants}"));
        builder.syscall(service.clone(), Capability::Network).build().unwrap()
    };
    let script = "r = syscall('sys.v1.mail.count', {'box': 'in'})\nprint(r['status'], r['data'], syscall('sys.v1.mail.count', {})['status'])";
    let _ = ended(with("'syscall'").run(script), Status::Denied);
    assert_eq!(printed(with("['syscall', 'network']").run(script)), "ok 3 error\n");
}

#[test]
fn the_first_mock_entry_that_fits_answers() {
    let mocks = "\u{feff}".to_owned()
        + r#"{"get": [{"args": {"a": 1.0, "b": [2]}, "result": null}, {"args": {"a": 2}, "error": "gone", "delay_ms": 1}],
              "other": [{"result": {"z": 1, "a": 2}}], "agent:critic": [{"result": "fine"}]}"#;
    let runtime = open_to_tools().mock_tools(&mocks).unwrap().build().unwrap();
    let script = "print(get(b=[2], a=1), other(x=1), agents.critic(text='x'))";
    assert_eq!(printed(runtime.run(script)), "None {'z': 1, 'a': 2} fine\n");
    assert_eq!(printed(runtime.run(caught("get(a=2)"))), "ToolError gone\n");
    assert_says(printed(runtime.run(caught("get(a=3)"))), r#"no recorded answer for {"a":3}"#);
}

#[test]
fn a_bad_mock_file_says_what_to_write() {
    for (text, words) in [
        ("[]", "write {\"NAME\""),
        (r#"{"a": [{"reslt": 1}]}"#, "reslt"),
        (r#"{"a": [{}]}"#, "exactly one"),
        (r#"{"a": [{"result": 1, "delay_ms": -1}]}"#, "negative"),
    ] {
        assert_says(Runtime::builder().mock_tools(text).unwrap_err(), words);
    }
}
