//! Runs and calls as spans, from the command to a collector.

use serde_json::{Value, json};

use crate::support::Workspace;
use crate::support::collector::Collector;

const TOOLS: &str = r#"{
    "fetch": [{"result": "private-result", "delay_ms": 50}],
    "broken": [{"error": "private-error"}],
    "send": [{"result": "sent"}],
    "agent:reader": [{"result": 1}]
}"#;
const RULES: &str = "[[allow]]\ncapability = ['tool.invoke', 'agent.call']\ntarget = ['fetch', 'broken', 'reader']\nread_only = true\n\
    [[ask]]\ncapability = 'tool.invoke'\ntarget = 'send'\n[[allow]]\ncapability = 'fs.read'";
const SCRIPT: &str = "import time\ntime.time()\ntext = fetch(q='private-argument')\nread_file('private-path')\nread_file('.env')\n\
    agents.reader(data=text)\ntry: broken()\nexcept ToolError: pass\nwrite_file('private-target', text)";

fn sending_to(url: &str) -> Workspace {
    let workspace =
        Workspace::new().tools(TOOLS).policy(RULES).file("private-path", "").file(".env", "KEY=hunter2");
    workspace.env("OTEL_EXPORTER_OTLP_ENDPOINT", url).env("NO_PROXY", "127.0.0.1")
}

fn columns<const N: usize>(spans: &[Value], keys: [&str; N]) -> Vec<String> {
    let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    spans.iter().map(|span| keys.map(|key| cell(&span[key])).join(" | ")).collect()
}

#[test]
fn a_run_and_its_calls_arrive_as_one_trace_with_no_content() {
    let collector = Collector::start(&[]);
    let report = sending_to(&collector.url).report(SCRIPT);
    let spans = collector.take();
    assert_eq!(
        columns(
            &spans,
            ["name", "tidegate.decision", "tidegate.outcome", "error.type", "tidegate.labels.result"]
        ),
        [
            r#"execute_tool fetch | allow | ok | null | ["untrusted"]"#,
            "fs.read | allow | ok | null | []",
            r#"fs.read | allow | ok | null | ["secret"]"#,
            r#"invoke_agent reader | allow | ok | null | ["untrusted"]"#,
            r#"execute_tool broken | allow | failed | ToolError | ["untrusted"]"#,
            "fs.write | deny | denied | PermissionError | null",
            "tidegate.run | null | null | PermissionError | null",
        ]
    );
    let (run, calls) = spans.split_last().unwrap();
    assert_eq!(
        columns(&spans[6..], ["tidegate.status", "service.name", "parent", "error"]),
        ["denied | tidegate |  | "]
    );
    assert_eq!(run["http"][0], "POST /v1/traces HTTP/1.1");
    let time = |span: &Value, key| span[key].as_u64().unwrap();
    for call in calls {
        assert_eq!(
            [&call["trace"], &call["parent"], &call["tidegate.run.id"]],
            [&run["trace"], &run["id"], &report["run_id"]]
        );
        assert!([time(run, "start"), time(call, "start"), time(call, "end"), time(run, "end")].is_sorted());
    }
    assert!(time(&calls[0], "end") - time(&calls[0], "start") >= 50_000_000);
    assert_eq!(
        columns(
            &calls[..1],
            [
                "gen_ai.operation.name",
                "gen_ai.tool.name",
                "tidegate.rule",
                "tidegate.decided_by",
                "tidegate.line"
            ]
        ),
        ["execute_tool | fetch | [[allow]] at line 2 | policy | 3"]
    );
    assert_eq!(calls[5]["tidegate.labels.arguments"], json!(["untrusted"]));
    let all = json!(spans).to_string();
    assert!(!all.contains("private") && !all.contains("hunter2"), "{all}");

    sending_to(&collector.url).run("tool_call('private-name', {})").exits(3);
    let unknown = collector.take();
    assert!(
        unknown[0]["name"] == "execute_tool [unknown]" && !json!(unknown).to_string().contains("private")
    );

    let manual = include_str!("../../docs/audit.md");
    for key in spans.iter().flat_map(|span| span.as_object().unwrap().keys()) {
        assert!(!key.starts_with("tidegate.") || manual.contains(&format!("`{key}`")), "{key}");
    }
}

#[test]
fn content_is_sent_when_asked_for_and_a_secret_never() {
    let collector = Collector::start(&[]);
    let workspace =
        sending_to(&collector.url).env("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true");
    workspace
        .run(
            "fetch(q='a' * 9999)\nkey = read_file('.env')\ntry: fetch(q=key)\nfinally: raise ValueError(key)",
        )
        .exits(1);
    let spans = collector.take();
    let arguments = spans[0]["gen_ai.tool.call.arguments"].as_str().unwrap();
    assert!(arguments.contains("aaaa… [9999 bytes in all]") && arguments.len() < 2200, "{arguments}");
    assert_eq!(
        columns(&spans[..2], ["tidegate.target", "gen_ai.tool.call.result"]),
        ["fetch | \"private-result\"", ".env | null"]
    );
    assert!(spans[2]["tidegate.reason"].as_str().unwrap().contains("carries a secret"));
    assert!(!json!(spans).to_string().contains("hunter2"));
}

#[test]
fn a_resumed_run_has_spans_only_for_what_it_then_does() {
    let collector = Collector::start(&[]);
    let workspace = sending_to(&collector.url).state();
    let keys = ["name", "tidegate.outcome", "tidegate.approver", "tidegate.status", "tidegate.resumed"];
    for (answer, status, outcome, ending) in
        [("--approve", 0, "ok", "completed"), ("--deny", 3, "denied", "denied")]
    {
        let report = workspace.report("fetch()\nsend()");
        assert_eq!(
            columns(&collector.take()[1..], keys),
            [
                "execute_tool send | suspended | null | null | null",
                "tidegate.run | null | null | suspended | null"
            ]
        );
        let id = report["run_id"].as_str().unwrap();
        workspace.tidegate(&["resume", id, answer]).exits(status);
        workspace.tidegate(&["replay", id]).exits(status);
        assert_eq!(
            columns(&collector.take(), keys),
            [
                format!("execute_tool send | {outcome} | tester | null | null"),
                format!("tidegate.run | null | null | {ending} | true")
            ]
        );
    }
}

#[test]
fn the_standard_settings_hold() {
    let collector = Collector::start(&[503]);
    let (trace, parent) = ("0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331");
    let workspace = sending_to("http://127.0.0.1:1")
        .env("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", &format!("{}/own", collector.url))
        .env("OTEL_EXPORTER_OTLP_HEADERS", "x-team=a%20b")
        .env("OTEL_SERVICE_NAME", "mailroom")
        .env("OTEL_RESOURCE_ATTRIBUTES", "region=north")
        .env("TRACEPARENT", &format!("00-{trace}-{parent}-01"));
    assert_eq!(workspace.run("1").exits(0).stderr, "");
    let spans = collector.take();
    assert_eq!(
        columns(&spans, ["service.name", "region", "trace", "parent"]),
        [format!("mailroom | north | {trace} | {parent}")]
    );
    let head = spans[0]["http"].as_array().unwrap();
    assert!(head[0] == "POST /own HTTP/1.1" && head.contains(&json!("x-team: a b")), "{head:?}");

    let unsampled = format!("00-{trace}-{parent}-00");
    for (name, value, count) in [
        ("OTEL_SDK_DISABLED", "true", 0),
        ("OTEL_TRACES_EXPORTER", "none", 0),
        ("OTEL_TRACES_SAMPLER", "always_off", 0),
        ("TRACEPARENT", &unsampled, 0),
        ("TRACEPARENT", "nonsense", 2),
    ] {
        assert_eq!(sending_to(&collector.url).env(name, value).run("read_file('.env')").exits(0).stderr, "");
        assert_eq!(collector.take().len(), count, "{name}={value}");
    }
}

#[test]
fn a_setting_that_cannot_be_met_is_warned_of_and_nothing_is_sent() {
    let collector = Collector::start(&[]);
    for (name, value) in [
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"),
        ("OTEL_TRACES_EXPORTER", "zipkin"),
        ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "localhost:4318"),
        ("OTEL_EXPORTER_OTLP_CERTIFICATE", "ca.pem"),
        ("OTEL_EXPORTER_OTLP_TIMEOUT", "5s"),
        ("OTEL_TRACES_SAMPLER", "xray"),
        ("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "yes"),
    ] {
        let said = sending_to(&collector.url).env(name, value).run("1").exits(0).stderr;
        assert!(said.starts_with(&format!("warning: no spans will be sent: {name} ")), "{said}");
    }
    assert_eq!(collector.take().len(), 0);
}

#[test]
fn lost_spans_are_warned_of_once_and_the_run_is_unharmed() {
    let closed =
        format!("http://{}", std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    for (url, why) in [(closed, "refused"), (Collector::start(&[401]).url, "401")] {
        let done = sending_to(&url).run("print(1)").exits(0);
        assert!(
            done.stdout == "1\n" && done.stderr.contains(why) && done.stderr.lines().count() == 1,
            "{done}"
        );
    }
    let (script, collector) = ("for _ in range(3000): read_file('private-path')", Collector::start(&[]));
    assert_eq!(sending_to(&collector.url).run(script).exits(0).stderr, "");
    assert_eq!(collector.take().len(), 3001);

    // While the exporter waits to try its first batch again, the queue fills.
    let collector = Collector::start(&[503, 503]);
    let said = sending_to(&collector.url)
        .env("OTEL_BSP_MAX_QUEUE_SIZE", "2")
        .run("for _ in range(50): read_file('.env')");
    assert!(said.stderr.contains("raise OTEL_BSP_MAX_QUEUE_SIZE") && collector.take().len() < 51, "{said}");
}
