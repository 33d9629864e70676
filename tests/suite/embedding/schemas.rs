use serde_json::{Value, json};
use tidegate::{Answer, InMemoryStore, RunOptions, Status, Tool};

use super::{Log, assert_says, ended, open_to_tools, printed, under};

/// What is said of a tool that has this schema and gives this result.
fn mismatch(schema: &Value, result: &Value) -> Option<String> {
    let result = result.clone();
    let tool = Tool::new("t", move |_| Ok(result.clone())).output_schema(schema);
    let report = open_to_tools().tool(tool).build().unwrap().run("t()");
    Some(
        report
            .error()?
            .message()
            .strip_prefix("the result of t doesn't fit its schema: ")
            .unwrap()
            .to_owned(),
    )
}

/// Each row is a schema, a value that fits, one that doesn't, and what is said about that.
fn rows() -> Value {
    json!([
        [{"type": ["string", "null"]}, null, 1, "the value must be a string or None, not an integer"],
        [{"type": "integer"}, 2.0, 2.5, "the value must be an integer, not a number"],
        [{"type": "number"}, 2, true, "the value must be a number, not a bool"],
        [{"enum": ["a", 1]}, 1.0, "b", "the value must be one of \"a\", 1"],
        [{"const": [1]}, [1], [2], "the value must be [1]"],
        [{"minimum": 1, "exclusiveMaximum": 5}, 1, 5, "the value must be less than 5"],
        [{"multipleOf": 0.1}, 0.3, 0.35, "the value must be a multiple of 0.1"],
        [{"maxLength": 1}, "é", "ab", "the value must have at most 1 character"],
        [{"pattern": "^\\d+$"}, "12", "1a", "the value must match the pattern ^\\d+$"],
        [{"items": {"required": ["id"]}}, [{"id": 1}], [{"id": 1}, {}], "`[1].id` is required"],
        [{"prefixItems": [{}], "items": false}, [1], [1, 2], "`[1]` is not accepted"],
        [{"uniqueItems": true, "minItems": 1}, [1, 2], [1, 1], "the value must not repeat an item"],
        [{"contains": {"const": 1}}, [0, 1], [0], "the value lacks an item of the kind that it must contain"],
        [{"properties": {"a": {}}, "patternProperties": {"^x": {}}, "additionalProperties": false},
            {"a": 1, "xy": 2}, {"b": 1}, "`b` is not accepted; the accepted names are: a"],
        [{"anyOf": [{"type": "null"}, {"properties": {"n": {"maximum": 1}}, "type": "object"}]},
            null, {"n": 2}, "`n` must be at most 1"],
        [{"oneOf": [{"minimum": 0}, {"maximum": 9}]}, 10, 5, "the value fits more than one of its alternatives"],
        [{"not": {"type": "null"}}, 0, null, "the value has a form that is not accepted"],
        [{"if": {"required": ["a"]}, "then": {"required": ["b"]}}, {}, {"a": 1}, "`b` is required"],
        [{"$defs": {"t": {"type": "array", "items": {"$ref": "#/$defs/t"}}}, "$ref": "#/$defs/t"},
            [[[]]], [[0]], "`[0][0]` must be a list, not an integer"],
        [{"multipleOf": 0.01}, 1_234_567.89, 0.001, "the value must be a multiple of 0.01"],
        [{"pattern": "^(?!\\.\\.)"}, "a", "../a", "the value must match the pattern ^(?!\\.\\.)"],
        [{"propertyNames": {"maxLength": 1}}, {"a": 1}, {"ab": 1}, "the value has a key that must have at most 1 character"],
        [{"allOf": [{"properties": {"a": {}}}], "unevaluatedProperties": false}, {"a": 1}, {"b": 1}, "`b` is not accepted"],
        [{"dependentRequired": {"a": ["b"]}}, {}, {"a": 1}, "`b` is required"],
        [{"type": "string", "nullable": true}, null, 1, "the value must be a string or None, not an integer"],
        [{"items": [{"type": "string"}]}, ["a", 1], [1], "`[0]` must be a string, not an integer"],
        [{"minimum": 0, "exclusiveMinimum": true}, 1, 0, "the value must be more than 0"],
    ])
}

#[test]
fn each_keyword_accepts_and_refuses() {
    for row in rows().as_array().unwrap() {
        assert_eq!(mismatch(&row[0], &row[1]), None, "{row}");
        assert_eq!(mismatch(&row[0], &row[2]).as_deref(), row[3].as_str());
    }
}

#[test]
fn what_cannot_be_enforced_is_warned_of_and_the_rest_is_enforced() {
    for (bad, words) in [
        (json!({"type": "str"}), "/properties/a/type"),
        (json!({"pattern": "(unclosed"}), "/properties/a/pattern"),
        (json!({"$ref": "other.json"}), "other.json"),
        (json!({"$ref": "#/$defs/missing"}), "missing"),
    ] {
        let schema = json!({"properties": {"a": bad, "n": {"maximum": 1}}});
        let runtime = open_to_tools().tool(Log::default().tool("t").input_schema(schema)).build().unwrap();
        let warnings = runtime.warnings().join("\n");
        assert_says(&warnings, "in the schema for the arguments of t, a part is not enforced");
        assert_says(&warnings, words);
        assert_eq!(printed(runtime.run("print(t(a='x', n=1))")), "done\n");
        assert_says(runtime.run("t(n=2)").error().unwrap(), "`n` must be at most 1");
    }
}

#[test]
fn a_scripts_schema_is_enforced_in_full_or_the_agent_is_not_called() {
    let log = Log::default();
    let runtime = open_to_tools().agent(log.tool("reader")).build().unwrap();
    for schema in [
        "{'type': 'str'}",
        "{'pattern': '('}",
        "{'$ref': 'other.json'}",
        "{'maximum': float('nan')}",
        "{'allOf': [{}] * 5000}",
    ] {
        let report = runtime.run(format!("agent_call('reader', 'x', schema={schema})"));
        assert_says(
            report.error().unwrap(),
            "TypeError: reader(): the schema for its answer can't be enforced",
        );
    }
    assert!(log.entries().is_empty());
}

#[test]
fn a_schema_that_would_take_for_ever_is_cut_off() {
    let echo = Tool::new("echo", |call| Ok(call.arguments().clone()));
    let runtime = open_to_tools().agent(echo).build().unwrap();
    let said = |script: &str| runtime.run(script).error().unwrap().to_string();
    assert_says(
        said(r"agent_call('echo', 'a' * 60 + '!', schema={'pattern': r'^(a|aa)+\1(?=b)$'})"),
        "takes too long",
    );
    let chain =
        "defs = {f'd{n}': {'allOf': [{'$ref': f'#/$defs/d{n + 1}'}], 'minItems': 0} for n in range(900)}
defs['d900'] = {'type': 'array', 'items': {'$ref': '#/$defs/d0'}}
value = [1]
for _ in range(90):
    value = [value]
agent_call('echo', value, schema={'$defs': defs, '$ref': '#/$defs/d0'})";
    assert_says(said(chain), "too large or too deep");
}

#[test]
fn nan_is_a_number_within_no_bound_and_bytes_are_a_binary_string() {
    let properties = json!({"any": {"type": "number"}, "small": {"maximum": 5}, "step": {"multipleOf": 2},
        "whole": {"type": "integer"}, "file": {"type": "string", "format": "binary"}});
    let tool = Log::default().tool("t").input_schema(json!({"properties": properties}));
    let runtime = open_to_tools().tool(tool).build().unwrap();
    assert_eq!(printed(runtime.run("print(t(any=float('nan'), whole=10**400, file=b'\\xff'))")), "done\n");
    for call in [
        "t(small=float('nan'))",
        "t(small=10**400)",
        "t(step=float('inf'))",
        "t(step=10**30 + 1)",
        "t(whole=float('inf'))",
    ] {
        assert_eq!(runtime.run(call).status(), Status::Failed, "{call}");
    }
}

#[test]
fn nobody_is_asked_about_a_call_that_does_not_fit_and_a_denial_comes_first() {
    let log = Log::default();
    let schema = json!({"properties": {"to": {"type": "string"}}});
    let builder = under("[[ask]]\ncapability = 'tool.invoke'\ntarget = 'send'").store(InMemoryStore::new());
    let builder =
        builder.tool(log.tool("send").input_schema(&schema)).tool(log.tool("wipe").input_schema(&schema));
    let runtime = builder.build().unwrap();
    let _ = ended(runtime.run("wipe(to=1)"), Status::Denied);

    let script = "try:\n    send(to=1)\nexcept TypeError as error:\n    print(error)\nsend(to='ada')";
    let waiting = ended(runtime.run_with(script, RunOptions::new().suspend_on_ask(true)), Status::Suspended);
    assert_eq!(waiting.question().unwrap().arguments()[0].value().as_str(), Some("ada"));
    let said = "send(): `to` must be a string, not an integer\n";
    assert_eq!(printed(runtime.resume(waiting.run_id(), Answer::Approve, RunOptions::new()).unwrap()), said);
    assert_eq!(printed(runtime.replay(waiting.run_id()).unwrap()), said);
    assert_eq!(log.entries(), ["send ada"]);
}

#[test]
fn check_refuses_only_what_no_value_could_make_fit() {
    let schema = json!({"properties": {"a": {"type": "integer"}, "b": {}}, "additionalProperties": false,
        "anyOf": [{"required": ["a"]}, {"required": ["b"]}],
        "if": {"properties": {"b": {"type": "null"}}, "required": ["b"]}, "then": {"required": ["a"]}});
    let runtime = open_to_tools().tool(Log::default().tool("t").input_schema(schema)).build().unwrap();
    for (call, fits) in
        [("t(a=x)", true), ("t(b=x)", true), ("t(a='1', b=x)", false), ("t(a=1, c=x)", false), ("t()", false)]
    {
        let check = runtime.check(call, &RunOptions::new().input("x", ()));
        assert_eq!(check.problems().is_empty(), fits, "{call}: {check}");
    }
}

#[test]
fn a_schema_of_the_wrong_shape_or_with_a_misspelt_keyword_is_warned_of() {
    let warnings = |schema: Value| {
        open_to_tools()
            .tool(Log::default().tool("f").input_schema(schema))
            .build()
            .unwrap()
            .warnings()
            .concat()
    };
    assert_says(
        warnings(json!({"name": "f", "parameters": {"type": "object"}})),
        "`parameters` is no keyword",
    );
    assert_says(warnings(json!({"n": {"type": "integer"}})), "under `properties`");
    for slip in ["max", "maximun", "Maximum"] {
        assert_says(warnings(json!({"properties": {"n": {slip: 5}}})), "did you mean `maximum`?");
    }
    assert_eq!(warnings(json!({"properties": {"max": {"title": "Max", "x-unit": "kg"}}})), "");
}
