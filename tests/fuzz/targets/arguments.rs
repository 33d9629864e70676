//! Any text is judged as an argument and read as the user's words, and no path climbs out of its rule.

#![no_main]

use std::sync::LazyLock;

use tidegate::{Policy, Probe, Runtime, Verdict};

const POLICY: &str = r#"
version = 1
sets.staff = ["*@acme.example"]
allow = [
    { capability = "tool.invoke", target = "read", args = { x = "/srv/docs/**" } },
    { capability = "tool.invoke", target = "fetch", args = { x = "https://acme.example/docs/**" } },
    { capability = "tool.invoke", target = "send", args = { x = { in = ["staff", "user"] } } },
]
"#;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Runtime::builder().policy(Policy::from_toml(POLICY).expect("a policy")).build().expect("a runtime")
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    for tool in ["read", "fetch", "send"] {
        let probe =
            Probe::new("tool.invoke", tool).expect("a capability").argument("x", text).user_said(text);
        let is_allowed = RUNTIME.explain(&probe).is_ok_and(|found| found.decision() == Verdict::Allow);
        assert!(!(is_allowed && tool == "read" && text.split('/').any(|part| part == "..")), "{text}");
    }
});
