//! An agent's own policy is a layer over the service's, and its runs reach a collector.

use rustix::process::Signal;
use serde_json::json;

use super::process::{Process, script};
use super::{assert_says, ledger, principal, team, until};
use crate::support::collector::Collector;

#[test]
fn layers_decide_and_spans_arrive_by_the_time_that_the_service_has_drained() {
    let (collector, trace) = (Collector::start(&[]), "0af7651916cd43dd8448eb211c80319c");
    let ws = team(&(principal("intern", "north", &["agent"]) + "policy = 'intern.toml'\n")).state();
    let layer = "version = 1\n[[deny]]\ncapability = 'tool.invoke'\ntarget = 'desk.pay'\n[[allow]]\ncapability = 'tool.invoke'";
    let ws = ws.file("../intern.toml", layer).env("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url);
    let ws = ws.env("OTEL_BSP_SCHEDULE_DELAY", "600000");
    let mut service = Process::start(&ws);

    let pay = script("intern", "tools.desk.pay(id='a')");
    let refusal = service.call(pay.with("traceparent", &format!("00-{trace}-b7ad6b7169203331-01")));
    assert_says(&refusal, "PermissionError");
    let run = service.ask("intern", "tools.desk.ship(id='b')");
    service.answer("ada", &run, "approve").is(202);
    until("the shipment", || ledger(&ws, "north").pop());
    service.signal(Signal::TERM);
    assert_eq!(service.exit_code(), Some(0));

    let spans = collector.take();
    let keys = ["tidegate.rule", "tidegate.outcome", "tidegate.approver"];
    let calls: Vec<_> = spans.iter().step_by(2).map(|span| json!(keys.map(|key| &span[key]))).collect();
    assert_eq!(
        calls,
        [
            json!(["[[deny]] at line 2 of intern.toml", "denied", null]),
            json!(["[[ask]] at line 17 of policy.toml", "suspended", null]),
            json!(["[[ask]] at line 17 of policy.toml", "ok", "ada"]),
        ]
    );
    assert_eq!([&spans[1]["trace"], &spans[1]["tidegate.tenant"]], [trace, "north"]);
    let shown = ws.tidegate(&["policy", "show", &run, "--tenant=north"]).exits(0).stdout;
    assert_says(&shown, "  17 | [[ask]]\n");
    assert_says(&shown, "intern.toml:\n");
}
