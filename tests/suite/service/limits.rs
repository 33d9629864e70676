//! Limits, metrics and draining.

use std::net::TcpStream;

use rustix::process::Signal;

use super::http::Message;
use super::process::{Process, keyed, script, text_of};
use super::{assert_says, ledger, team, until};
use crate::support::Workspace;

/// Begins `request`, whose script calls `hold`, and waits until it is held.
fn held(ws: &Workspace, service: &Process, request: Message) -> TcpStream {
    let before = ledger(ws, "north").len();
    let stream = request.begin(service.port).unwrap();
    until("the call to be held", || {
        (ledger(ws, "north").len() > before).then_some(stream.try_clone().unwrap())
    })
}

#[test]
fn bodies_and_rates_past_their_limits_are_refused() {
    let ws = team("[limits]\nbody = '1KiB'\nrequests_per_second = 4").state();
    let service = Process::start(&ws);
    // The body never comes, so the refusal can't have waited for it.
    let promised = Message { body: String::new(), ..script("bot", "") }.with("content-length", "1025");
    assert_says(&promised.send(service.port).is(413).body, "1024 bytes");
    let chunked = Message { body: format!("401\r\n{}\r\n0\r\n\r\n", " ".repeat(1025)), ..script("bot", "") };
    chunked.with("transfer-encoding", "chunked").send(service.port).is(413);
    let garbled = Message { body: "{".into(), ..script("bot", "") }.send(service.port);
    assert!((400..500).contains(&garbled.status()), "{garbled:?}");

    let refused = until("a refusal", || {
        (0..8).map(|_| service.get("ada", "/api/me")).find(|reply| reply.status() != 200)
    });
    assert_eq!((refused.status(), refused.header("retry-after")), (429, Some("1")));
    service.get("ines", "/api/me").is(200);
    until("the allowance to come back", || (service.get("ada", "/api/me").status() == 200).then_some(()));
}

#[test]
fn runs_past_their_limits_are_refused_and_counted() {
    let ws = team("[limits]\nruns = 2\nruns_per_principal = 1").state();
    let service = Process::start(&ws);
    let first = held(&ws, &service, script("bot", "tools.desk.hold(id='1')\n1"));
    assert_says(&service.run("bot", "tools.desk.note(id='n')"), "(runs_per_principal). Nothing was run");
    let second = held(&ws, &service, script("ben", "tools.desk.hold(id='2')\n2"));
    assert_says(&service.run("far-bot", "3"), "(runs). Nothing was run");
    assert_says(&service.get("prom", "/metrics").body, "tidegate_runs_in_flight 2\n");
    ws.write("../north.ledger.go", "");
    assert_eq!([first, second].map(|stream| text_of(&Message::read(&stream).unwrap())), ["1\n", "2\n"]);
    assert_eq!(service.run("far-bot", "3"), "3\n");
    assert_eq!(ledger(&ws, "north"), ["hold 1", "hold 2"]);
    let metrics = service.get("prom", "/metrics").body;
    for line in [
        "runs_total{status=\"completed\"} 3",
        "refusals_total{limit=\"runs\"} 2",
        "run_seconds_count 3",
        "runs_in_flight 0",
        "state_up 1",
    ] {
        assert_says(&metrics, &format!("\ntidegate_{line}\n"));
    }
}

#[test]
fn connections_past_their_limit_are_turned_away() {
    let ws = team("[limits]\nconnections = 2").state();
    let service = Process::start(&ws);
    let idle = [(); 2].map(|()| TcpStream::connect(("127.0.0.1", service.port)).unwrap());
    assert_says(&service.get("ada", "/api/me").is(503).body, "connections");
    drop(idle);
    until("room", || (service.get("ada", "/api/me").status() == 200).then_some(()));
}

#[test]
fn a_broken_connection_cancels_a_run_unless_it_has_a_key() {
    let ws = team("").state();
    let service = Process::start(&ws);
    let code = "tools.desk.hold(id='1')\ntools.desk.note(id='kept')\n'done'";
    drop(held(&ws, &service, keyed("ben", code, "call-1")));
    drop(held(&ws, &service, script("bot", "tools.desk.hold(id='2')\ntools.desk.note(id='dropped')")));
    until("the cancel", || {
        service.get("prom", "/metrics").body.contains("{status=\"limit\"} 1").then_some(())
    });
    ws.write("../north.ledger.go", "");
    assert_says(&service.call(keyed("ben", code, "call-1")), "done");
    assert_says(&service.call(keyed("ben", "1", "call-1")), "KeyConflict");
    assert_eq!(ledger(&ws, "north"), ["hold 1", "hold 2", "note kept"]);
}

#[test]
fn a_signal_lets_runs_finish_and_takes_no_more() {
    let ws = team("").state();
    let mut service = Process::start(&ws);
    let _idle = TcpStream::connect(("127.0.0.1", service.port)).unwrap();
    let running =
        held(&ws, &service, script("bot", "tools.desk.hold(id='1')\ntools.desk.note(id='after')\n42"));
    service.signal(Signal::TERM);
    until("draining", || service.log().contains("draining, with 1 run").then_some(()));
    assert!(Message::request("GET", "/readyz").try_send(service.port).is_err());
    ws.write("../north.ledger.go", "");
    assert_eq!(text_of(&Message::read(&running).unwrap()), "42\n");
    assert_eq!(service.exit_code(), Some(0));
    assert!(!service.log().contains("cancelling"), "{}", service.log());
    assert_eq!(ledger(&ws, "north"), ["hold 1", "note after"]);
}

#[test]
fn runs_that_outlast_the_drain_are_cancelled() {
    let ws = team("[limits]\ndrain = '10ms'").state();
    let mut service = Process::start(&ws);
    let running = held(&ws, &service, script("bot", "tools.desk.hold(id='1')\ntools.desk.note(id='after')"));
    service.signal(Signal::TERM);
    assert_says(&text_of(&Message::read(&running).unwrap()), "cancelled");
    assert_eq!(service.exit_code(), Some(0));
    assert_eq!(ws.tidegate(&["runs", "--json", "--tenant=north"]).json()[0]["status"], "limit");
}
