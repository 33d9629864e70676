//! Conditions on arguments, which fail closed.

use tidegate::{Data, Verdict};

use super::{explain, probe};

/// Whether a rule with this condition on `x` matches, as an allow and as a deny.
pub(super) fn matches(condition: &str, value: Option<&str>) -> (bool, bool) {
    let call = probe("tool.invoke", "t");
    let call =
        value.iter().fold(call, |call, json| call.argument("x", serde_json::from_str::<Data>(json).unwrap()));
    let as_table = |table: &str| {
        let rules = format!("[[{table}]]\ncapability = 'tool.invoke'\nargs = {{ x = {condition} }}");
        explain(&rules, &call).rule().is_some()
    };
    (as_table("allow"), as_table("deny"))
}

#[test]
fn conditions_as_an_allow_and_as_a_deny() {
    const BOTH: (bool, bool) = (true, true);
    const NEITHER: (bool, bool) = (false, false);
    const CLOSED: (bool, bool) = (false, true);
    for (condition, value, expected) in [
        ("'a'", r#""a""#, BOTH),
        ("'a'", r#""b""#, NEITHER),
        ("'a'", r#""A""#, CLOSED),
        ("'a'", "7", CLOSED),
        ("'a'", "null", CLOSED),
        ("'a'", r#"{"a": "a"}"#, CLOSED),
        ("'a'", r#"["a", "a"]"#, BOTH),
        ("'a'", r#"["a", "b"]"#, CLOSED),
        ("'a'", r#"[["b"]]"#, CLOSED),
        ("'a'", "[]", NEITHER),
        ("['a', 1]", "2", NEITHER),
        ("['a', 1]", "1.0", BOTH),
        ("1", "true", CLOSED),
        ("true", "1", CLOSED),
        ("true", "false", NEITHER),
        ("{ min = 1, max = 5 }", "5", BOTH),
        ("{ min = 1, max = 5 }", "5.01", NEITHER),
        ("{ max = 5 }", r#""3""#, CLOSED),
        ("{ max = 9007199254740992.0 }", "9007199254740993", NEITHER),
        ("{ min = 0 }", "18446744073709551615", BOTH),
        ("'*@a.example'", r#""me@a.example""#, BOTH),
        ("'*@a.example'", r#""x@b.example,me@a.example""#, CLOSED),
        ("'*@a.example'", r#""me@a.example; x@b.example""#, CLOSED),
        ("'*@a.example'", r#""x\nme@a.example""#, CLOSED),
        ("'acme/*'", r#""acme/../other""#, CLOSED),
        ("'Re: **'", r#""Re: a, b""#, BOTH),
        ("['a', { optional = true }]", "null", BOTH),
        ("['a', { optional = true }]", "[]", BOTH),
        ("['a', { optional = true }]", r#""b""#, NEITHER),
        ("{ max = 5, optional = true }", "0", BOTH),
        ("{ starts = ['git', 'diff'] }", r#"["git", "diff", "a"]"#, BOTH),
        ("{ starts = ['git', 'diff'] }", r#"["git", "log"]"#, NEITHER),
        ("{ starts = ['git', 'diff'] }", r#"["git"]"#, NEITHER),
        ("{ starts = ['git', 'diff'] }", r#"["/bin/git", "-C", ".", "diff"]"#, CLOSED),
        ("{ starts = ['git', 'diff'] }", r#""git diff""#, CLOSED),
        ("[{ starts = ['a', 'b'] }, { starts = ['a', 'c*'] }]", r#"["a", "cd"]"#, BOTH),
    ] {
        assert_eq!(matches(condition, Some(value)), expected, "{condition} on {value}");
    }
    assert_eq!(matches("'a'", None), CLOSED);
}

#[test]
fn an_allow_with_args_must_name_every_argument() {
    let rules = "[[allow]]\ncapability = 'tool.invoke'\nargs = { a = 1 }\nother_args = ['b']\naccepts_untrusted = ['c']";
    let call = probe("tool.invoke", "t").argument("a", 1).argument("b", 1).argument("c", 1);
    assert_eq!(explain(rules, &call).decision(), Verdict::Allow);
    let refused = explain(rules, &call.argument("bcc", 1));
    assert_eq!(
        refused.reason(),
        Some("the policy allows this only without `bcc` (it takes `a`, `b`, `c`) ([[allow]] at line 2)")
    );
}

#[test]
fn a_condition_that_matches_anything_does_not_bound_untrusted_data() {
    let decision = |pattern: &str| {
        let rules = format!(
            "[[allow]]\ncapability = 'tool.invoke'\nargs = {{ to = '{pattern}' }}\naccepts_untrusted = []"
        );
        explain(&rules, &probe("tool.invoke", "t").argument("to", "me@a.example").carries("to", "untrusted"))
            .decision()
    };
    assert_eq!(decision("*@a.example"), Verdict::Allow);
    assert_eq!(decision("**"), Verdict::Deny);
}
