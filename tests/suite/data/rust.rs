use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};
use tidegate::{Answer, Data, InMemoryStore, Limit, RunOptions, Runtime, Status, Tool};

use super::{assert_same, samples};
use crate::embedding::{assert_says, ended, open_to_tools, under};

#[test]
fn any_value_passes_an_input_a_tool_an_agent_and_a_resume() {
    let echo = |name| Tool::new(name, |call| Ok([call.arguments().get("v").cloned()]));
    let rules = "[[allow]]\ncapability = 'tool.invoke'\nread_only = true\n[[ask]]\ncapability = 'agent.call'";
    let runtime =
        under(rules).tool(echo("echo")).agent(echo("echo")).store(InMemoryStore::new()).build().unwrap();
    for value in samples(200, false) {
        let options = RunOptions::new().input("v", &value).suspend_on_ask(true);
        let waiting = ended(runtime.run_with("agents.echo(v=echo(v=v)[0])[0]", options), Status::Suspended);
        assert_same(waiting.question().unwrap().arguments()[0].value(), &value);
        let done = runtime.resume(waiting.run_id(), Answer::Approve, RunOptions::new()).unwrap();
        assert_same(done.value(), &value);
        assert_same(runtime.replay(waiting.run_id()).unwrap().value(), &value);
    }
}

#[test]
fn a_json_value_is_exact_or_the_field_is_named() {
    let echo = Tool::new("echo", |call| call.argument::<Value>("field"));
    let runtime = open_to_tools().tool(echo).build().unwrap();
    let mut exact = 0;
    for value in samples(300, false) {
        let report = runtime.run_with("echo(field=v)", RunOptions::new().input("v", &value));
        exact += usize::from(report.error().is_none());
        match report.error() {
            None => assert_same(report.value(), &value),
            Some(error) => assert_says(error.message(), "echo(): `field"),
        }
    }
    assert!((50..290).contains(&exact), "{exact}");
    let report = runtime.run("echo(field={'rows': [0, float('nan')]})");
    assert_says(report.error().unwrap(), "`field.rows[1]` is wrong: JSON can't hold NaN");
}

#[test]
fn a_hosts_types_hold_what_they_can() {
    type Row = (f64, u128, Vec<u8>, BTreeMap<u32, Option<i8>>, Result<char, ()>);
    let runtime = Runtime::builder().build().unwrap();
    let row: Row = runtime.run("float('inf'), 2**127, b'ab', {7: 4 / 2}, {'Ok': 'x'}").value_as().unwrap();
    assert_eq!(row, (f64::INFINITY, 1 << 127, b"ab".to_vec(), BTreeMap::from([(7, Some(2))]), Ok('x')));
    assert_says(runtime.run("[1, 2.5]").value_as::<Vec<i64>>().unwrap_err(), "`[1]` is wrong");
}

#[test]
fn a_last_value_with_numbers_for_keys_stays_a_dict() {
    let value = |script| Runtime::builder().build().unwrap().run(script).value_as::<Value>().unwrap();
    assert_eq!(value("{2024: 12, None: {True: 1.5}}"), json!({"2024": 12, "null": {"true": 1.5}}));
    assert_eq!(value("class A:\n    def __repr__(self): return 'a'\n{1: A()}"), json!({"1": "a"}));
    assert_eq!(value("{1: 'a', '1': 'b'}"), json!("{1: 'a', '1': 'b'}"));
}

#[test]
#[expect(clippy::rc_clone_in_vec_init, reason = "the parts are meant to be shared")]
fn a_result_that_shares_its_parts_is_stopped_before_it_is_copied() {
    let page: Arc<str> = "x".repeat(1 << 20).into();
    let pages = Tool::new("pages", move |_| Ok(vec![Arc::clone(&page); 1 << 20]));
    let cube = Tool::new("cube", |_| Ok(vec![Arc::new(vec![Arc::new(vec![(); 10_000]); 10_000]); 10_000]));
    let mocks = json!({"mock": [{"result": "x".repeat(2 << 20)}]}).to_string();
    let runtime = open_to_tools().tool(pages).tool(cube).mock_tools(&mocks).unwrap().build().unwrap();
    for name in ["pages", "cube", "mock"] {
        let options = RunOptions::new().change_limits(|limits| limits.value_size = 1 << 20);
        let report = runtime.run_with(format!("try:\n    {name}()\nexcept Exception:\n    pass"), options);
        assert_eq!(report.error().unwrap().limit(), Some(Limit::ValueSize), "{name}");
        assert_eq!(report.value(), &Data::Null);
    }
}
