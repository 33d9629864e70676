//! What must hold of any policy.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tidegate::{Draft, Policy, Verdict};

use super::{allow_matches, explain, probe};

const PATTERN: &str = r"(a|B|é|\.x|\*|\?|\{a,b\}|a\*|\*b|\*\*)(/(a|B|é|\.x|\*|\{a,b\}|a\*|\*b|\*\*)){0,2}";
const PATH: &str = r"(a|b|B|ab|É|é|\.x)(/(a|b|B|ab|é|\.x)){0,2}";

/// Path globs, defined as plainly as possible.
fn reference(pattern: &[&str], path: &[&str]) -> bool {
    let segment = |pattern: &str, name: &str| match (pattern, pattern.split_once('*')) {
        ("?", _) => name.chars().count() == 1,
        ("{a,b}", _) => name == "a" || name == "b",
        (_, Some((start, end))) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        _ => pattern == name,
    };
    match (pattern, path) {
        ([], _) => path.is_empty(),
        (["**", rest @ ..], _) => (0..=path.len()).any(|skipped| reference(rest, &path[skipped..])),
        ([first, rest @ ..], [name, names @ ..]) => segment(first, name) && reference(rest, names),
        _ => false,
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn globs_agree_with_their_definition(pattern in PATTERN, path in PATH) {
        let expected = reference(&pattern.split('/').collect::<Vec<_>>(), &path.split('/').collect::<Vec<_>>());
        prop_assert_eq!(allow_matches("fs.read", &pattern, &path), expected);
    }

    /// A policy of one rule doesn't use the index, so this holds the index to the rules themselves.
    #[test]
    fn many_rules_answer_as_the_strictest_of_each_alone(rules in vec(("allow|allow|ask|deny", PATTERN), 3..8), path in PATH) {
        let tables: Vec<String> =
            rules.iter().map(|(table, pattern)| format!("[[{table}]]\ncapability = 'fs.read'\ntarget = '{pattern}'\n")).collect();
        let request = probe("fs.read", &path);
        let alone = tables.iter().map(|table| explain(table, &request)).filter(|answer| answer.rule().is_some());
        let strictest = alone.map(|answer| answer.decision()).max().unwrap_or(Verdict::Deny);
        prop_assert_eq!(explain(&tables.concat(), &request).decision(), strictest);
    }

    #[test]
    fn a_damaged_file_gives_a_policy_or_an_error_with_a_line(at in 0..1200_usize, cut in 0..4_usize, junk in r#"[\[\]{}"'=*\\\né0-9.,]{0,3}"#) {
        let mut text = Draft::STARTER.replace("\n# [", "\n[").replace("\n# capability", "\ncapability");
        text.replace_range(at..at + cut, &junk);
        if let Err(error) = Policy::from_toml(&text) {
            prop_assert!(error.line().is_some(), "{}", error);
        }
    }
}
