//! The keys of a policy file, and the fields of all JSON.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use tidegate::Policy;

use crate::support::Workspace;

#[test]
fn the_policy_keys_have_not_changed() {
    let tables = [
        "",
        "[[allow]]",
        "[[ask]]",
        "[[deny]]",
        "[[source]]",
        "[[budget]]",
        "[guard]",
        "[limits]",
        "[floor]",
        "[scan]",
        "[fs]",
        "[[mount]]",
        "[sandbox]",
        "[network]",
        "[credentials.NAME]",
    ];
    // A key that is like none of them has them all listed.
    let keys = |table| {
        let error = Policy::from_toml(&format!("version = 1\n{table}\nzzzzzzzzzzzz = 1")).unwrap_err();
        format!("{table} {}\n", error.to_string().split_once("help: ").unwrap().1.trim())
    };
    insta::assert_snapshot!(tables.map(keys).concat());
}

/// Adds each field of each object in `value`, with its type, under the path of its object.
fn collect(value: &Value, path: &str, objects: &mut BTreeMap<String, BTreeSet<String>>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect(item, &format!("{path}[]"), objects)),
        Value::Object(fields) => {
            let event = fields.get("event").and_then(Value::as_str);
            let path = event.map_or(path.to_owned(), |event| format!("{path}({event})"));
            for (name, field) in fields {
                let kind = match field {
                    Value::Null => "null",
                    Value::Bool(_) => "bool",
                    Value::Number(_) => "number",
                    Value::String(_) => "text",
                    Value::Array(_) => "list",
                    Value::Object(_) => "object",
                };
                objects.entry(path.clone()).or_default().insert(format!("{name}:{kind}"));
                collect(field, &format!("{path}.{name}"), objects);
            }
        }
        _ => {}
    }
}

#[test]
fn the_fields_of_json_have_not_changed() {
    let rules = "[[allow]]\ncapability = ['tool.invoke', 'fs.write']\naccepts_untrusted = []\n\
                 [[ask]]\ncapability = 'tool.invoke'\ntarget = 'send'\n[fs]\nwrites = 'staged'";
    let tools = r#"{"fetch": [{"result": "page"}], "send": [{"result": 1}]}"#;
    let workspace = Workspace::new().policy(rules).tools(tools).state();
    let mut objects = BTreeMap::new();
    let mut ask = |name: &str, rest: &[&str]| {
        let document =
            workspace.tidegate(&[&name.split(' ').collect::<Vec<_>>(), rest, &["--json"]].concat()).json();
        collect(&document, name, &mut objects);
        document
    };
    let script = "write_file('a', '')\nsend(to='ada', body=fetch())\nwhile n: pass";
    let waiting = ask("run", &["-c", script, "--input=n=1", "--max-fuel=99999"]);
    let run = waiting["run_id"].as_str().unwrap();
    ask("runs", &[]);
    ask("resume", &[run, "--approve"]);
    for command in ["diff", "apply", "apply", "show"] {
        ask(command, &[run]);
    }
    ask("run", &["-c", "fetch()", "--session=chat", "--key=k"]);
    for command in ["runs", "sessions"] {
        ask(command, &[]);
    }
    ask("sessions remove", &["chat"]);
    ask("prune", &["--older-than=0s"]);
    ask("check", &["-c", "send(to=unknown)"]);
    ask("policy explain", &["fs.write", "a"]);
    for command in ["policy init", "policy lint", "prompt", "builtins"] {
        ask(command, &[]);
    }
    let line = |(path, fields): (String, BTreeSet<String>)| {
        format!("{path}\n    {}\n", Vec::from_iter(fields).join(" "))
    };
    insta::assert_snapshot!(objects.into_iter().map(line).collect::<String>());
}
