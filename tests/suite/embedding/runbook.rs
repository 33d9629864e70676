//! The runbook's tables are true.

use tidegate::{Limits, Policy, RuntimeBuilder};

use crate::support::{Workspace, repository};

/// The first two cells of each row of the table whose heading row starts with `heading`.
fn table(heading: &str) -> Vec<(String, String)> {
    let text = std::fs::read_to_string(repository().join("RUNBOOK.md")).unwrap();
    let rows = text.lines().skip_while(|line| !line.starts_with(&format!("| {heading} |"))).skip(2);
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
    let rows = table("limit | default");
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
    assert_eq!(table("setting | default"), expected.map(|(name, value)| (name.to_owned(), value)));
}

#[test]
fn each_kind_of_denial_is_named_as_the_table_says() {
    let rules = "[[allow]]\ncapability = ['fs.read', 'fs.write', 'tool.invoke']\n[scan]\nblobs = true\n\
                 [[budget]]\nname = 'reads'\ncapability = 'fs.read'\nper = 'run'\ncalls = 1";
    let workspace = Workspace::new().policy(rules).tools(r#"{"fetch": [{"result": 1}]}"#);
    let workspace = workspace.file(".env", "KEY=1").file("../outside", "");
    std::fs::hard_link(workspace.path("../outside"), workspace.path("linked")).unwrap();
    let scripts = [
        "memory_keys()",
        "fetch()\nwrite_file('a', '')",
        "write_file('a', read_file('.env'))",
        "write_file('.git/config', '')",
        "import hashlib\nwrite_file('a', hashlib.sha512().hexdigest() * 3)",
        "list_dir('.')\nlist_dir('.')",
        "read_file('linked')",
    ];
    let refuser = |script| {
        let report = workspace.report(script);
        report["requests"].as_array().unwrap().last().unwrap()["by"].as_str().unwrap_or("absent").to_owned()
    };
    let named: Vec<_> = table("`by`").into_iter().map(|(by, _)| by).filter(|by| by != "absent").collect();
    assert_eq!(named, scripts.map(refuser));
}
