//! One process asks, another records the answer, and any carries the run on.

use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::process::{Process, answer, from, mcp};
use super::{POLICY, assert_says, ledger, principal, team, until};
use crate::support::Workspace;

const SHIP: &str = "tools.desk.note(id='before')\ntools.desk.ship(id='a')\nshipped = 7\nprint('sent')";

/// The team's settings for a process that has no agents, and so no tools.
fn for_approvers_only(ws: &Workspace) -> Process {
    let whole = ws.read("../service.toml").unwrap();
    let people = ["ada", "olga"].map(|name| principal(name, "north", &["approver"]));
    ws.write("../service.toml", format!("version = 1\n{}", people.concat()));
    let process = Process::start(ws);
    ws.write("../service.toml", whole);
    process
}

fn events(service: &Process, run: &str, kind: &str) -> Vec<Value> {
    let all = service.get("ada", &format!("/api/runs/{run}")).json();
    all["events"].as_array().unwrap().iter().filter(|event| event["event"] == kind).cloned().collect()
}

#[test]
fn an_answer_waits_in_the_store_for_any_process_that_has_the_tools() {
    let ws = team("").state();
    let run = Process::start(&ws).ask("bot", SHIP);
    let desk = for_approvers_only(&ws);
    let listed = desk.get("ada", "/api/questions").json()["questions"][0].take();
    assert_eq!(
        (&listed["run_id"], &listed["principal"], &listed["can_answer"]),
        (&json!(run), &json!("bot"), &json!(true))
    );
    assert_eq!(listed["question"]["arguments"][0], json!({"name": "id", "value": "a"}));
    desk.answer("olga", &run, "approve").is(403);
    desk.answer("ada", &run, "approve").is(202);
    assert_says(&desk.answer("ada", &run, "deny").is(409).body, "answered already");
    assert_eq!(desk.get("ada", "/api/questions").json()["questions"], json!([]));
    assert_says(&desk.get("ada", &format!("/runs/{run}")).body, "has yet to go on");
    assert_eq!(ledger(&ws, "north"), ["note before"]);

    let (one, other) = (Process::start(&ws), Process::start(&ws));
    assert_eq!(one.result("bot", &run), "sent\n");
    assert_eq!(other.run("bot", "shipped"), "7\n");
    assert_eq!(ledger(&ws, "north"), ["note before", "ship a"]);
    let shown = ws.tidegate(&["show", &run, "--tenant=north"]).exits(0).stdout;
    assert_says(&shown, "started <run_script> for bot");
    assert_says(&shown, "approved by ada");
}

#[test]
fn nobody_answers_for_their_own_run() {
    let ws = team("[limits]\nwait = '0s'").state();
    let service = Process::start(&ws);
    let (bots, bens) =
        (service.ask("bot", "tools.desk.ship(id='a')"), service.ask("ben", "tools.desk.ship(id='b')"));
    for (who, run, why) in [
        ("bot", &bots, "role"),
        ("ines", &bots, "role"),
        ("olga", &bots, "own run"),
        ("ben", &bens, "own run"),
    ] {
        assert_says(&service.answer(who, run, "approve").is(403).body, why);
    }
    let page = service.get("ben", &format!("/runs/{bens}")).body;
    assert!(page.contains("your own") && !page.contains("csrf"), "{page}");

    // A client that can fill in forms is given none, and one that it sends unasked is not read.
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
    });
    let call = json!({
        "name": "run_script", "arguments": {"code": "tools.desk.ship(id='b')"}, "_meta": meta,
        "requestState": service.question(&bens),
        "inputResponses": {"approve": {"action": "accept", "content": {"approve": true}}},
    });
    let call = mcp("ben", "tools/call", &call).with("mcp-protocol-version", "2026-07-28");
    assert_says(
        &service.call(call.with("mcp-method", "tools/call").with("mcp-name", "run_script")),
        "An approver must answer",
    );
    assert_says(&service.result("ben", &bens), "An approver must answer");

    service.answer("ben", &bots, "approve").is(202);
    until("the other's run to end", || events(&service, &bots, "ended").pop());
    assert_eq!(ledger(&ws, "north"), ["ship a"]);
}

#[test]
fn an_answer_is_to_one_question_and_the_first_stands() {
    let ws = team("[limits]\nwait = '0s'").state();
    let (one, other) = (Process::start(&ws), Process::start(&ws));
    let run = one.ask("bot", "for id in 'aab':\n    tools.desk.ship(id=id)");
    let first = one.question(&run);
    answer("ada", &run, "0123", "approve").send(one.port).is(409);
    answer("ada", &run, &first, "suspend").send(one.port).is(400);
    let as_form = json!({"question": first, "answer": "approve"});
    from("ada", "POST", &format!("/api/runs/{run}/answer"))
        .with_body("text/plain", as_form)
        .send(one.port)
        .is(415);

    let racing = [("ada", one.port), ("ben", other.port)].map(|(who, port)| {
        let request = answer(who, &run, &first, "remember");
        std::thread::spawn(move || (request.send(port).status(), who))
    });
    let mut outcomes = racing.map(|thread| thread.join().unwrap());
    outcomes.sort();
    assert_eq!(outcomes.map(|(status, _)| status), [202, 409]);
    until("the next question", || events(&one, &run, "suspended").get(1).map(drop));
    answer("ada", &run, &first, "approve").send(other.port).is(409);
    assert_says(&one.get("ada", &format!("/runs/{run}")).body, "This is another question");
    other.answer("ada", &run, "deny").is(202);
    until("the end", || events(&one, &run, "ended").pop());

    assert_says(&one.result("bot", &run), "the approver said no");
    assert_eq!(ledger(&ws, "north"), ["ship a", "ship a"]);
    let answers: Vec<_> = events(&one, &run, "answered")
        .iter()
        .map(|event| json!([event["approver"], event["approved"]]))
        .collect();
    assert_eq!(answers, [json!([outcomes[0].1, true]), json!(["ada", false])]);
}

#[test]
fn a_run_whose_carrier_is_killed_is_taken_up_by_another() {
    let ws = team("").state();
    let first = Process::start(&ws);
    let run = first.ask("bot", "tools.desk.ship(id='a')\ntools.desk.hold(id='h')\nprint('through')");
    first.answer("ada", &run, "approve").is(202);
    until("the run to go on", || (ledger(&ws, "north").len() == 2).then_some(()));
    drop(first);
    assert_eq!(Process::start(&ws).result("bot", &run), "through\n");
    assert_eq!(ledger(&ws, "north"), ["ship a", "hold h"]);
}

#[test]
fn silence_denies_and_an_approval_does_not_beat_a_tightened_policy() {
    let ws = team("").state().policy(&format!("{POLICY}[limits]\napproval_time = '1ms'"));
    let service = Process::start(&ws);
    let late = service.ask("bot", "tools.desk.ship(id='a')");
    until("the question to expire", || {
        (service.get("ada", "/api/questions").json()["questions"] == json!([])).then_some(())
    });
    assert_says(&service.answer("ada", &late, "approve").is(409).body, "expired");
    assert_says(&service.result("bot", &late), "the question has expired");

    let ws = ws.policy(POLICY);
    let run = service.ask("bot", "tools.desk.ship(id='b')");
    let ws = ws.policy(&format!("{POLICY}[[deny]]\ncapability = 'tool.invoke'\ntarget = 'desk.ship'"));
    service.answer("ada", &run, "approve").is(202);
    assert_says(&service.result("bot", &run), "the policy now refuses it");
    assert!(ledger(&ws, "north").is_empty());
}

#[test]
fn an_answer_that_was_edited_in_the_store_is_none() {
    let ws = team("[limits]\nwait = '0s'").state();
    let run = Process::start(&ws).ask("bot", "tools.desk.ship(id='a')");
    for_approvers_only(&ws).answer("ada", &run, "deny").is(202);
    let database = rusqlite::Connection::open(ws.path("../state/state.db")).unwrap();
    let edit = r#"UPDATE entries SET value = replace(value, '"choice":"deny"', '"choice":"approve"') WHERE value LIKE '%"choice":"deny"%'"#;
    assert_eq!(database.execute(edit, []).unwrap(), 1);
    let service = Process::start(&ws);
    assert_eq!(service.get("ada", "/api/questions").json()["questions"][0]["answer"], Value::Null);
    service.answer("ben", &run, "deny").is(202);
    until("the end", || events(&service, &run, "ended").pop());
    assert!(ledger(&ws, "north").is_empty());
}

#[test]
fn an_answer_in_its_first_stored_format_is_carried_on() {
    let ws = team("").state();
    let service = Process::start(&ws);
    let run = service.ask("bot", "tools.desk.ship(id='a')\nprint('sent')");
    let asked_ms = service.get("ada", &format!("/api/runs/{run}")).json()["asked_ms"].take();
    let key = format!("{run}/{}", service.question(&run));
    let text = format!(
        r#"{{"format":1,"asked_ms":{asked_ms},"choice":"approve","approver":"ada","time_ms":1,"problem":null}}"#
    );
    let secret = Sha256::digest(std::fs::read(ws.path("../state/key")).unwrap());
    let add = |mac: Hmac<Sha256>, part: &str| {
        mac.chain_update((part.len() as u64).to_le_bytes()).chain_update(part)
    };
    let signature = ["answer", "north", &key, &text]
        .into_iter()
        .fold(Hmac::new_from_slice(&secret).unwrap(), add)
        .finalize();
    let line = format!("{} {text}", super::hex(&signature.into_bytes()));
    let database = rusqlite::Connection::open(ws.path("../state/state.db")).unwrap();
    database.execute("INSERT INTO entries VALUES ('north', 'answers', ?1, ?2)", [key, line]).unwrap();
    assert_eq!(service.result("bot", &run), "sent\n");
}

#[test]
fn a_run_from_the_command_line_is_not_the_services_to_answer() {
    let ws = team("").state();
    let done = ws.run_with(
        "tools.desk.ship(id='a')",
        &["--json", "--tenant=north", "--session=bot", "--mcp-config=../north.json"],
    );
    let report = done.exits(5).json();
    let (run, question) = (report["run_id"].as_str().unwrap(), report["question"]["id"].as_str().unwrap());
    let service = Process::start(&ws);
    assert_eq!(service.get("ada", "/api/questions").json()["questions"], json!([]));
    answer("ada", run, question, "approve").send(service.port).is(404);
    assert_says(&service.get("ines", &format!("/runs/{run}")).body, "did not come through the service");
}
