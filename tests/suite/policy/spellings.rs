//! A rule holds whichever way its path, URL or tool is spelt, or the operator is told that it can't.

use serde_json::json;
use tidegate::{
    Capability, CapabilityDecision, CapabilityRequest, DenyList, Limit, RunOptions, Runtime, Status, Tool,
    Verdict,
};

use super::{allow_matches, deny_matches, policy, with_tools};
use crate::embedding::{assert_says, ended};
use crate::support::Workspace;

/// Whether an allow and a deny with this pattern match the value.
fn matches(pattern: &str, value: &str) -> (bool, bool) {
    super::arguments::matches(&format!("'{pattern}'"), Some(&json!(value).to_string()))
}

#[test]
fn a_path_or_a_url_cannot_leave_its_allow() {
    for (pattern, inside, outside) in [
        (
            "/srv/docs/**",
            "/srv/docs/a..b/c.txt",
            &[
                "/srv/docs/../x",
                "/srv/docs/a/../..",
                r"/srv/docs/..\x",
                "/srv/docs/%2e%2E%2fx",
                "/srv/docs/%252e%252e/x",
                "/srv/docs/．．/x",
            ][..],
        ),
        ("acme/*", "acme/app", &["acme/.."]),
        ("**/*.md", "a/b.md", &["../../b.md"]),
        ("*.md", "what?.md", &[r"..\..\b.md"]),
        ("../shared/**", "../shared/a", &["../shared/../a"]),
        (
            "https://a.example/v1/**",
            "https://a.example/v1/x?p=../y",
            &["https://a.example/v1/../x", "https://a.example/v1/.\t./x"],
        ),
        (
            "https://*.a.example/**",
            "https://b.a.example/x",
            &["https://b.test?.a.example/", "https://b.test#.a.example/", r"https://b.test\.a.example/"],
        ),
        ("https://**.a.example/**", "https://c.b.a.example/", &["https://b.test/.a.example/"]),
        ("https://a.example/*/public", "https://a.example/x/public", &["https://a.example/admin?/public"]),
        ("https://a.example/find?q=*", "https://a.example/find?q=x", &["https://a.example/find?q=x/y"]),
        ("*.a.example", "b.a.example", &["b.test#.a.example"]),
    ] {
        assert!(matches(pattern, inside).0, "{inside} in {pattern}");
        outside.iter().for_each(|value| assert!(!matches(pattern, value).0, "{value} in {pattern}"));
    }
}

#[test]
fn a_path_or_a_url_cannot_dodge_a_deny() {
    for (pattern, same, other) in [
        (
            "/srv/private/**",
            &[
                "/srv/docs/../private/a",
                "//srv/./private",
                "private/a",
                "../private/a",
                "file:///srv/%70rivate/a",
                r"\srv\private\a",
            ][..],
            "/srv/private-not/a",
        ),
        ("/srv/private", &["/srv/private/", "/srv/private/a"], "public/a"),
        (".env", &["./.env", "/srv/app/.env", "a/../.env"], ".envoy"),
        ("~/.ssh/**", &["/home/me/.ssh/id"], "/home/me/ssh"),
        ("**/keys/**", &["keys/a", "a/keys"], "monkeys/a"),
        (
            "https://b.example/**",
            &[
                "https://B.example.:443/",
                "https://me@b.example",
                "https://b%2eexample/x",
                "https:b.example",
                "b.example/x",
            ],
            "https://a.example/b.example",
        ),
        (
            "https://a.example/admin/*",
            &["https://a.example/x/../admin/y", "https://a.example//%61dmin/y"],
            "https://a.example/x",
        ),
        ("*.b.example", &["https://www.b.example/x"], "https://a.example/"),
        ("*://*", &["see https://a.example"], "see a.example"),
    ] {
        same.iter().for_each(|value| assert!(matches(pattern, value).1, "{value} in {pattern}"));
        assert!(!matches(pattern, other).1, "{other} in {pattern}");
    }
}

#[test]
fn a_long_text_is_judged_like_a_short_one() {
    let filler = "q".repeat(1 << 20);
    assert!(matches("*drop*table*", &format!("ＤＲＯＰ the table {filler}")).1);
    assert!(matches("*@b.example", &format!("x@B.example, {filler}")).1);
    assert!(!matches("*@b.example", &filler).1);
    assert!(matches("/srv/private/**", &format!("/srv/{}private/a", "./".repeat(600_000))).1);
}

#[test]
fn judging_and_scanning_stop_at_the_deadline() {
    let slow = vec!["'*a*a*a*a*a*a*a*a*b'"; 500].join(", ");
    let rules = format!(
        "[[allow]]\ncapability = 'tool.invoke'\n[[deny]]\ncapability = 'tool.invoke'\nargs.body = [{slow}]"
    );
    let options =
        RunOptions::new().change_limits(|limits| limits.time = std::time::Duration::from_millis(300));
    let report = with_tools(&rules).build().unwrap().run_with("tools.send(body='a' * 10**7)", options);
    assert_eq!(ended(report, Status::Limit).error().unwrap().limit(), Some(Limit::Time));
}

#[test]
fn a_deny_knows_a_tool_by_the_name_that_scripts_use() {
    for (pattern, tool) in [
        ("up.delete_event", "up.delete-event"),
        ("up_delete_event", "up.delete-event"),
        ("my-up.delete_*", "my-up.delete-event"),
        ("up.import_", "up.import"),
    ] {
        assert!(
            deny_matches("tool.invoke", pattern, tool) && !allow_matches("tool.invoke", pattern, tool),
            "{pattern}"
        );
    }
    assert!(!deny_matches("tool.invoke", "git.*", "git_status"));
    assert!(!deny_matches("tool.invoke", "delete_*", "delete"));
}

#[test]
fn a_deny_on_a_folder_covers_what_is_in_it() {
    assert!(
        deny_matches("fs.read", "private", "private/a/b")
            && !allow_matches("fs.read", "private", "private/a")
    );
    assert!(deny_matches("fs.read", "**/.ssh", "home/.ssh/id"));
    assert!(!deny_matches("fs.read", "private", "private-not/a"));
    assert!(!deny_matches("fs.read", "*", "docs/a"));
}

#[test]
fn a_source_under_another_spelling_adds_labels_and_removes_none() {
    let rules = "[[allow]]\ncapability = 'tool.invoke'\n[[source]]\ncapability = 'tool.invoke'\ntarget = 'get_crm'\nlabels = ['customer']";
    let runtime =
        Runtime::builder().policy(policy(rules)).tool(Tool::new("get-crm", |_| Ok("x"))).build().unwrap();
    assert_eq!(runtime.run("tools.get_crm()").labels(), ["customer", "untrusted"]);
}

#[test]
fn a_deny_that_can_match_nothing_is_warned_of_and_found() {
    let workspace = Workspace::new().tools(r#"{"up.delete-event": [{"result": 1}]}"#);
    let real = workspace.path("private").parent().unwrap().canonicalize().unwrap().join("private/**");
    let mut workspace = Some(workspace);
    for (capability, target, advice) in [
        ("tool.invoke", "up", "\"up.*\""),
        ("tool.invoke", "delete_event", "\"up.delete-event\""),
        ("tool.invoke", "up.delete-events", "\"up.delete-event\""),
        ("fs.read", real.to_str().unwrap(), "as in \"private/**\""),
        ("subprocess", "git push", "starts = [\"git\", \"push\"]"),
    ] {
        let rules = format!("[[deny]]\ncapability = '{capability}'\ntarget = '{target}'");
        let here = workspace.take().unwrap().policy(&rules);
        assert_says(here.run("1").exits(0).stderr, advice);
        assert_says(here.tidegate(&["policy", "lint"]).exits(1).stdout, advice);
        workspace = Some(here);
    }
    let mixed = "[[deny]]\ncapability = ['tool.invoke', 'fs.read']\ntarget = ['up.delete_event', 'private']";
    assert_eq!(workspace.unwrap().policy(mixed).run("1").stderr, "");
}

#[test]
fn policies_that_all_abstain_work_and_are_stamped() {
    let tool = || Tool::new("look", |_| Ok(1));
    let lone = Runtime::builder().policy(DenyList::new([Capability::Network])).tool(tool()).build().unwrap();
    assert_says(lone.warnings().join("\n"), "every policy abstains");
    assert_eq!(ended(lone.run("look()"), Status::Completed).unprotected(), lone.warnings());

    let abstains = |_: &CapabilityRequest<'_>| CapabilityDecision::no_objection();
    let report = Runtime::builder().policy(abstains).tool(tool()).build().unwrap().run("look()");
    assert_eq!((report.requests()[0].decision(), report.unprotected()), (Verdict::Allow, &*lone.warnings()));

    let layered = with_tools("").policy(abstains).policy(DenyList::new([])).build().unwrap();
    assert!(layered.warnings().is_empty() && layered.run("tools.inbox()").unprotected().is_empty());
}
