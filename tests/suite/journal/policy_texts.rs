//! The journal keeps the text of each policy that a run was judged by.

use serde_json::json;
use tidegate::{InMemoryStore, Policy, Runtime, Store};

use crate::support::Workspace;

#[test]
fn a_rules_line_can_be_looked_up_after_the_file_has_changed() {
    let workspace = Workspace::new().state().policy("# \t\u{202e}why\r\n\n[[ask]]\ncapability = 'fs.write'");
    let report = workspace.report("write_file('a', '')");
    let id = report["run_id"].as_str().unwrap();
    assert_eq!(report["requests"][0]["rule"], "[[ask]] at line 4");
    let workspace = workspace.policy("[[allow]]\ncapability = 'fs.write'");
    workspace.tidegate(&["resume", id, "--approve", "--allow=env=HOME"]).exits(0);

    let shown = workspace.tidegate(&["policy", "show", &id[..6]]).exits(0).stdout;
    let (first, second) = shown.split_once("\n\npolicy ").unwrap();
    assert!(first.contains("\n   4 | [[ask]]\n") && !first.contains(['\u{202e}', '\r']), "{shown}");
    assert!(second.contains("\n   2 | [[allow]]\n") && second.ends_with("\nallow env=HOME\n"), "{shown}");

    let by_digest = workspace.tidegate(&["policy", "show", &second[..12], "--json"]).exits(0).json();
    assert_eq!(
        by_digest["policies"][0]["files"],
        json!([{"name": null, "text": workspace.read("../policy.toml")}])
    );
    assert!(
        workspace.tidegate(&["policy", "show", "zz"]).exits(2).stderr.contains("no run or recorded policy")
    );
}

#[test]
fn layers_are_shown_by_name_and_without_passwords() {
    let workspace = Workspace::new()
        .state()
        .policy("")
        .file("../proxy.toml", "version = 1\n[network]\nproxy = 'http://me:hunter2@127.0.0.1:1'\n");
    let report = workspace.run_with("1", &["--policy=../proxy.toml", "--json"]).json();
    let shown = workspace.tidegate(&["policy", "show", report["run_id"].as_str().unwrap()]).exits(0).stdout;
    assert!(shown.contains("\nproxy.toml:\n") && shown.contains("\npolicy.toml:\n"), "{shown}");
    assert!(shown.contains("   3 | proxy = 'http://[login]@127.0.0.1:1'\n"), "{shown}");
}

#[test]
fn a_text_is_its_tenants_alone_and_an_edit_is_noticed() {
    const VERSION_1: &str =
        r#"{"format":1,"files":[{"name":null,"text":"version = 1"}],"grants":["fs.read"]}"#;
    let (store, policy) =
        (InMemoryStore::new(), Policy::from_toml("version = 1").unwrap().allow("fs.read").unwrap());
    let (digest, builder) = (policy.digest(), Runtime::builder().policy(policy).store(store.clone()));
    let (ours, theirs) = (builder.clone().tenant("a").build().unwrap(), builder.tenant("b").build().unwrap());
    let _report = ours.run("1");
    assert_eq!(store.get("a", "policies", &digest).unwrap().unwrap(), VERSION_1);
    assert_eq!(ours.recorded_policy(&digest).unwrap().unwrap().grants(), ["fs.read"]);
    assert_eq!(theirs.recorded_policy(&digest), Ok(None));

    store.set("a", "policies", &digest, Some(&VERSION_1.replace("fs.read", "clock"))).unwrap();
    assert!(ours.recorded_policy(&digest).unwrap_err().to_string().contains("has been edited"));
}
