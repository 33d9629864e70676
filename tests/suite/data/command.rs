use tidegate::Data;

use super::samples;
use crate::embedding::assert_says;
use crate::support::Workspace;

/// The test's own JSON, with no spaces.
pub fn json(value: &Data) -> String {
    match value {
        Data::BigInt(number) => number.to_string(),
        Data::List(items) => format!("[{}]", items.iter().map(json).collect::<Vec<_>>().join(",")),
        Data::Map(fields) => {
            let field =
                |(key, value): &(String, Data)| format!("{}:{}", json(&key.as_str().into()), json(value));
            format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(","))
        }
        scalar => serde_json::to_string(scalar).unwrap(),
    }
}

#[test]
fn any_json_passes_an_input_a_mock_a_resume_and_the_report() {
    let text = json(&Data::List(samples(150, true)));
    let mocks =
        format!(r#"{{"get": [{{"args": {{"v": {text}}}, "result": {text}}}], "send": [{{"result": 1}}]}}"#);
    let rules = "[[allow]]\ncapability = 'tool.invoke'\ntarget = 'get'\n[[ask]]\ncapability = 'tool.invoke'\ntarget = 'send'";
    let ws = Workspace::new().policy(rules).tools(&mocks).state();
    let waiting =
        ws.run_with("got = get(v=v)\nsend()\n[v, got]", &["--json", "--input", &format!("v={text}")]);
    let run = waiting.exits(5).json()["run_id"].as_str().unwrap().to_owned();
    let done = ws.tidegate(&["resume", &run, "--approve", "--json"]).exits(0);
    assert_says(done.stdout.replace([' ', '\n'], ""), &format!("\"value\":[{text},{text}]").replace(' ', ""));
}

#[test]
fn what_json_cannot_hold_is_an_error_that_names_the_field() {
    let ws = Workspace::new();
    for (script, words) in [
        ("{'mean': [float('nan')]}", "`value.mean[0]` is wrong: JSON can't hold NaN"),
        ("{'file': b'x'}", "`value.file` is wrong: JSON can't hold bytes"),
        ("10 ** 5000", "`value` is wrong: an integer in JSON can have at most 4300 digits"),
    ] {
        let report = ws.run_with(script, &["--json"]).exits(1).json();
        assert_eq!(report["status"], "failed");
        assert_says(&report["error"]["message"], words);
        ws.run(script).exits(0);
    }
    assert_says(
        ws.run_with("v", &["--input", r#"v={"a": {"b": 1, "b": 2}}"#]).exits(2).stderr,
        "`a.b` is wrong: it is given twice",
    );
}
