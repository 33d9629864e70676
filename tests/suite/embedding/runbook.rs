//! The defaults that the runbook states are the real ones.

use tidegate::{Limits, Policy, RuntimeBuilder};

use crate::support::repository;

/// The first two cells of each row of the table whose first heading is `heading`.
fn table(heading: &str) -> Vec<(String, String)> {
    let text = std::fs::read_to_string(repository().join("RUNBOOK.md")).unwrap();
    let rows = text.lines().skip_while(|line| !line.starts_with(&format!("| {heading} | default |"))).skip(2);
    let cells = |row: &str| {
        row.split('|').skip(1).map(|cell| cell.trim().trim_matches('`').to_owned()).collect::<Vec<_>>()
    };
    rows.take_while(|row| row.starts_with('|'))
        .map(cells)
        .map(|cells| (cells[0].clone(), cells[1].clone()))
        .collect()
}

#[test]
fn every_limit_is_listed_with_its_default() {
    let defaults = serde_json::to_value(Limits::default()).unwrap();
    let rows = table("limit");
    assert_eq!(rows.len(), defaults.as_object().unwrap().len());
    for (name, stated) in rows {
        if stated == "none" {
            assert_eq!(defaults.get(&name), Some(&serde_json::Value::Null), "{name}");
        } else {
            let policy = Policy::from_toml(&format!("version = 1\n[limits]\n{name} = {stated}")).unwrap();
            assert_eq!(policy.limits(), &Limits::default(), "{name}");
        }
    }
}

#[test]
fn the_runtimes_settings_are_listed_with_their_defaults() {
    let hours = RuntimeBuilder::DEFAULT_APPROVAL_TTL.as_secs() / 3600;
    let expected = [
        ("approval_ttl", format!("{hours} hours")),
        ("memory_quota", format!("{} MiB", RuntimeBuilder::DEFAULT_MEMORY_QUOTA >> 20)),
    ];
    assert_eq!(table("setting"), expected.map(|(name, value)| (name.to_owned(), value)));
}
