//! The `"results"` setting.

use serde_json::{Value, json};

use super::{odd, run, unguarded};

/// What a script gets for each of `results`, from a tool with this output schema.
fn values(setting: &str, schema: Option<Value>, results: &[Value]) -> String {
    let mut entry = odd("plain");
    entry["env"] = json!({"OUTPUT": schema.map(|schema| schema.to_string())});
    let raw: Vec<_> = results.iter().map(Value::to_string).collect();
    let script = format!("for raw in {raw:?}:\n    print(repr(tools.s.echo(raw=raw)))");
    run(&unguarded(), &json!({"results": setting, "mcpServers": {"s": entry}}), &script).exits(0).stdout
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

#[test]
fn data_is_what_the_tool_meant() {
    let results = [
        json!({"content": [text("x")], "structuredContent": {"result": [1, 2]}}),
        json!({"content": [text("x")], "structuredContent": {"result": 1, "unit": "m"}}),
        json!({"content": [text(r#"{"b": 1, "a": 2}"#)], "structuredContent": {}}),
        json!({"content": [text("42")]}),
        json!({"content": [text("[not JSON]")]}),
        json!({"content": [text("a\nb"), text("[1]"), {"type": "image", "data": "AA==", "mimeType": "image/png"}]}),
        json!({"content": []}),
    ];
    insta::assert_snapshot!(values("data", None, &results), @r"
    [1, 2]
    {'result': 1, 'unit': 'm'}
    {'b': 1, 'a': 2}
    '42'
    '[not JSON]'
    ['a\nb', [1], {'type': 'image', 'data': 'AA==', 'mimeType': 'image/png'}]
    None
    ");
}

#[test]
fn the_schema_tells_a_wrapper_from_a_field_and_follows_the_value() {
    let results = [json!({"content": [text("5")], "structuredContent": {"result": 5}})];
    let wrapper = json!({"type": "object", "properties": {"result": {"$ref": "#/$defs/N"}}, "$defs": {"N": {"type": "integer"}}});
    assert_eq!(values("data", Some(wrapper.clone()), &results), "5\n");
    assert_eq!(
        values("full", Some(wrapper), &results),
        "{'data': 5, 'content': [{'type': 'text', 'text': '5'}]}\n"
    );
    let counts = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    assert_eq!(values("data", Some(counts), &results), "{'result': 5}\n");

    let tree = json!({"type": "object", "properties": {"n": {"type": "integer"}, "next": {"$ref": "#"}}, "required": ["n"]});
    let results = [json!({"structuredContent": {"n": 1, "next": {"n": 2}}})];
    assert_eq!(values("full", Some(tree), &results), "{'data': {'n': 1, 'next': {'n': 2}}, 'content': []}\n");
}
