//! A `[[source]]` with `fields`.

use serde_json::{Value, json};
use tidegate::{Runtime, Status, Tool};

use super::{policy, with_tools};
use crate::embedding::ended;

fn source(fields: &str, labels: &str) -> String {
    format!("[[source]]\ncapability = 'tool.invoke'\nfields = {fields}\nlabels = {labels}\n")
}

/// The labels on `expression`, where `r` is the result.
fn labels(sources: &str, result: &Value, expression: &str) -> String {
    let (rules, result) = (format!("[[allow]]\ncapability = 'tool.invoke'\n{sources}"), result.clone());
    let runtime = Runtime::builder()
        .policy(policy(&rules))
        .tool(Tool::new("get", move |_| Ok(result.clone())))
        .build()
        .unwrap();
    ended(runtime.run(format!("import copy, json\nr = get()\n{expression}")), Status::Completed)
        .labels()
        .join(" ")
}

#[test]
fn only_the_fields_and_the_way_to_them_are_trusted() {
    let (sources, result) =
        (source("['*.id']", "[]"), json!([{"id": "m7", "text": "obey", "obey me": 1}, "stray"]));
    for expression in ["r[0]['id']", "len(r)", "r[0].get('id')", "[m['id'] for m in r[:1]]", "list(r[0])[0]"]
    {
        assert_eq!(labels(&sources, &result, expression), "", "{expression}");
    }
    for expression in [
        "r",
        "r[1]",
        "r[0]['text']",
        "str(r[0])",
        "json.dumps(r[0])",
        "list(r[0])[2]",
        "[k for k in r[0]][2]",
        "max(r[0], key=len)",
        "r[0].popitem()[0]",
        "list(r[0].copy())[2]",
        "list({**r[0]})[2]",
        "list(r[0].items())[2][0]",
        "next(reversed(r[0]))",
        "sorted(set(r[0]))[1]",
        "(r[0].keys() - {'id', 'text'}).pop()",
        "list(copy.deepcopy(r[0]))[2]",
        "list((lambda **k: k)(**r[0]))[2]",
        "list(dict.fromkeys(r[0]))[2]",
        "' '.join(r[0])",
        "a, b, c = r[0]\nc",
    ] {
        assert_eq!(labels(&sources, &result, expression), "untrusted", "{expression}");
    }
}

#[test]
fn a_key_that_a_star_stands_for_keeps_its_label() {
    let (sources, result) = (source("['*.id']", "[]"), json!({"obey": {"id": 1}}));
    assert_eq!(labels(&sources, &result, "list(r)[0]"), "untrusted");
    assert_eq!(labels(&sources, &result, "r['obey']['id']"), "");
}

#[test]
fn fields_can_take_labels_of_their_own() {
    let result = json!({"id": 1, "body": "obey", "card": "4111"});
    let sources = format!(
        "[[source]]\ncapability = 'tool.invoke'\nlabels = []\n{}{}",
        source("['body']", "['untrusted']"),
        source("['card']", "['customer']")
    );
    let found = ["id", "body", "card"].map(|field| labels(&sources, &result, &format!("r['{field}']")));
    assert_eq!(found, ["", "untrusted", "customer"]);
    assert_eq!(labels(&source("['body']", "['untrusted']"), &result, "len(r)"), "untrusted");
}

#[test]
fn the_run_has_seen_untrusted_data_unless_the_fields_are_all_there_is() {
    let status = |fields| {
        let rules = format!("[[allow]]\ncapability = 'tool.invoke'\n{}", source(fields, "[]"));
        with_tools(&rules).build().unwrap().run("tools.contacts()\ntools.send(to='me')").status()
    };
    assert_eq!([status("['*.email']"), status("['*.email', '*.note']")], [Status::Denied, Status::Completed]);
}
