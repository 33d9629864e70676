//! What docs/policy.md says is so.

use tidegate::{Limits, Policy};

use super::allow_matches;

const MANUAL: &str = include_str!("../../../docs/policy.md");

#[test]
fn every_example_is_valid_and_the_limits_shown_are_the_defaults() {
    let examples: Vec<&str> = MANUAL.split("```").filter_map(|block| block.strip_prefix("toml\n")).collect();
    assert!(examples.iter().any(|text| text.contains("[limits]")));
    for text in examples {
        let policy = Policy::from_toml(text).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(policy.limits(), &Limits::default());
    }
}

#[test]
fn the_table_of_patterns_holds() {
    let (_, table) = MANUAL.split_once("| capability | allow | matches | does not match |\n").unwrap();
    let rows: Vec<&str> = table.lines().skip(1).take_while(|line| !line.is_empty()).collect();
    assert!(rows.len() > 3);
    for row in rows {
        let cells: Vec<Vec<&str>> =
            row.split('|').map(|cell| cell.split('`').skip(1).step_by(2).collect()).collect();
        for (targets, expected) in [(&cells[3], true), (&cells[4], false)] {
            for target in targets {
                assert_eq!(allow_matches(cells[1][0], cells[2][0], target), expected, "{target} in {row}");
            }
        }
    }
}

#[test]
fn the_example_of_sets_does_what_its_page_says() {
    let page = include_str!("../../../docs/sets.md");
    let policy =
        Policy::from_toml(page.split("```").find_map(|block| block.strip_prefix("toml\n")).unwrap()).unwrap();
    assert_eq!(policy.lint(), []);
    let tools =
        r#"{"get_contacts": [{"result": [{"email": "ana@b.example"}]}], "send_email": [{"result": 1}]}"#;
    let runtime = tidegate::Runtime::builder().policy(policy).mock_tools(tools).unwrap().build().unwrap();
    let script = "get_contacts()\nfor to in ['al@acme.example', 'ana@b.example', 'bo@b.example', 'x@b.example']: send_email(to=to)";
    let report =
        runtime.run_with(script, super::steered().user_said("and bo@b.example").suspend_on_ask(true));
    assert_eq!(report.question().unwrap().arguments()[0].value().as_str(), Some("x@b.example"));
}
