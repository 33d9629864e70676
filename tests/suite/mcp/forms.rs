//! Scripts that need many approvals.

use serde_json::{Value, json};

use super::assert_says;
use super::wire::{Client, outcome, script};
use crate::support::Workspace;

const ASKING: &str =
    "[[ask]]\ncapability = 'tool.invoke'\n[[source]]\ncapability = 'tool.invoke'\nlabels = []";
const IN_TURN: &str = "print(len([tools.send(n=n) for n in range(15)]))";
const TOGETHER: &str = "import asyncio
async def main():
    results = await asyncio.gather(*[tools.send(n=n) for n in range(15)], return_exceptions=True)
    print([n for n, result in enumerate(results) if isinstance(result, PermissionError)])
asyncio.run(main())";

fn workspace() -> Workspace {
    Workspace::new().policy(ASKING).tools(r#"{"send": [{"result": 1}]}"#)
}

fn client(ws: &Workspace) -> Client {
    Client::start(ws, "2026-07-28", &json!({"elicitation": {"form": {}}}))
}

/// One call, in which `fill` answers each form. Gives the result's text, and the forms.
fn call(client: &mut Client, code: &str, fill: impl Fn() -> Value) -> (String, Vec<Value>) {
    let (mut params, mut forms) = (script(code), Vec::new());
    loop {
        let reply = client.ask("tools/call", params.clone());
        let Some(state) = reply["result"].get("requestState") else { return (outcome(&reply).0, forms) };
        forms.push(reply["result"]["inputRequests"]["approve"]["params"].clone());
        params["requestState"] = state.clone();
        params["inputResponses"] = json!({"approve": {"action": "accept", "content": fill()}});
    }
}

#[test]
fn a_script_with_more_approvals_than_a_call_has_rounds_goes_on_in_the_next() {
    let (ws, yes) = (workspace(), || json!({"approve": true}));
    let mut client = client(&ws);
    let (paused, first) = call(&mut client, IN_TURN, yes);
    assert_says(&paused, "same code");
    let (finished, second) = call(&mut client, IN_TURN, yes);
    assert_says(&finished, "15");
    assert_eq!((first.len(), second.len()), (9, 6));
}

#[test]
fn calls_that_wait_together_share_a_form_and_each_can_be_turned_down() {
    let ws = workspace();
    let mut client = client(&ws);
    let (text, forms) =
        call(&mut client, TOGETHER, || json!({"approve": true, "call_4": false, "alike": true}));
    assert_says(&text, "[3]");
    assert_eq!(forms.len(), 1);
    assert_says(forms[0]["message"].as_str().unwrap(), "call 15: tool.invoke send");
    let (text, forms) = call(&mut client, TOGETHER, || json!({}));
    assert!(text.contains("[0, 1, 2,") && text.contains("14]") && forms.len() == 1, "{text}");
}

#[test]
fn alike_lasts_for_the_script_and_remember_for_the_session() {
    let ws = workspace();
    let mut client = client(&ws);
    let mut forms =
        |code, field: &str| call(&mut client, code, || json!({"approve": true, field: true})).1.len();
    assert_eq!([forms(IN_TURN, "alike"), forms(IN_TURN, "alike")], [1, 1]);
    let (one, two) = ("_ = tools.send(n=1)", "_ = tools.send(n=2)");
    assert_eq!([forms(one, "remember"), forms(one, "remember"), forms(two, "remember")], [1, 0, 1]);
}

#[test]
fn an_approval_does_not_outlive_the_policy_that_asked_for_it() {
    for ws in [Workspace::new(), Workspace::new().state()] {
        let ws = ws.policy("[[ask]]\ncapability = 'fs.write'");
        let (text, _) = call(&mut client(&ws), "write_file('a', '')", || {
            ws.write("../policy.toml", "version = 1");
            json!({"approve": true})
        });
        assert_says(&text, "PermissionError");
        assert_eq!(ws.read("a"), None);
    }
}
