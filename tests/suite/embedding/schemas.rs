use serde_json::{Value, json};
use tidegate::Tool;

use super::open_to_tools;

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
fn what_cannot_be_judged_is_let_through() {
    let schema = json!({"pattern": "(?=x)", "format": "email", "$ref": "other.json", "type": "str"});
    assert_eq!(mismatch(&schema, &json!("y")), None);
}

#[test]
fn a_schema_that_loops_or_branches_for_ever_is_cut_off() {
    let schema = json!({"anyOf": [{"$ref": "#"}, {"$ref": "#"}]});
    assert_eq!(mismatch(&schema, &json!(1)).unwrap(), "the value is too large or too deep to validate");
}
