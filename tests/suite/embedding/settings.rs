//! A setting is enforced, or it is refused.

use std::sync::Arc;

use tidegate::{
    BoundarySettings, CapabilityDecision, CapabilityPolicy, CapabilityRequest, Guard, GuardMode, Labelled,
    Policy, RunOptions, Runtime, Status, Tool,
};

use super::{Log, assert_says, ended, open_to_tools, printed, under};

#[test]
fn a_policys_settings_are_never_dropped_in_silence() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("policy.toml"), "version = 1").unwrap();
    let text = |more: &str| Policy::from_toml(&format!("version = 1\n{more}")).unwrap();
    let protect = "[floor]\nprotect = ['a']";
    for policy in [
        Policy::from_file(folder.path().join("policy.toml")).unwrap(),
        text(protect),
        text("[limits]\ncalls = 1"),
    ] {
        assert_says(Runtime::builder().policy(Arc::new(policy)).build().unwrap_err(), "Arc");
    }
    assert!(under("").policy(Arc::new(text("[[deny]]\ncapability = 'clock'"))).build().is_ok());
    assert_says(under(protect).boundary(BoundarySettings::default()).build().unwrap_err(), "boundary");
}

#[test]
fn a_layer_cannot_switch_off_anothers_guard_or_overrule_its_denial() {
    struct Lax;
    impl CapabilityPolicy for Lax {
        fn decide(&self, _: &CapabilityRequest<'_>) -> CapabilityDecision {
            CapabilityDecision::allow()
        }

        fn guard(&self) -> Guard {
            Guard::new(GuardMode::Off, GuardMode::Off)
        }
    }
    let script = "note()\nnote()";
    let note = Log::default().tool("note");
    printed(Runtime::builder().policy(Lax).tool(note.clone()).build().unwrap().run(script));
    let layered = under("[[allow]]\ncapability = 'tool.invoke'").policy(Lax).tool(note).build().unwrap();
    assert!(layered.unprotected().is_empty());
    assert_says(ended(layered.run(script), Status::Denied).error().unwrap(), "untrusted");
    let _ = ended(layered.run("memory_get('k')"), Status::Denied);
}

#[test]
fn a_misspelt_label_is_refused() {
    let runtime = under("labels = ['customer']").build().unwrap();
    let mut session = runtime.session();
    let input = |label| RunOptions::new().labelled_input("x", Labelled::new(1).label(label));
    for (options, meant) in [
        (RunOptions::new().author("untrustd"), "`untrusted`"),
        (input("secrets"), "`secret`"),
        (input("Customer"), "`customer`"),
    ] {
        assert_says(runtime.check("1", &options).error().unwrap(), meant);
        let report = ended(session.run_with("1", options), Status::Failed);
        assert_eq!(report.error().unwrap().kind(), "InputError");
        assert_says(report.error().unwrap(), meant);
    }
    assert_eq!(session.run_with("x", input("medical")).labels(), ["medical"]);
    let tool = Tool::new("t", |_| Ok(1)).label_at(["a"], "secrets");
    assert_says(under("").tool(tool).build().unwrap_err(), "`secret`");
}

#[test]
fn a_target_that_is_shown_in_part_still_labels_the_report() {
    let runtime = open_to_tools().tool(Tool::new("fetch", |_| Ok("x".repeat(600)))).build().unwrap();
    let report = runtime.run("try:\n    read_file(fetch())\nexcept PermissionError:\n    pass");
    assert_eq!(report.labels(), ["untrusted"]);
}
