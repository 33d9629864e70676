//! The catalogue is whole, the build says so when it is not, and every governed builtin reaches the policy.

use std::{
    fs,
    process::Command,
    sync::{Arc, Mutex},
};

use tidegate::{CapabilityDecision, CapabilityRequest, Runtime, Status};
use tidegate_vm::gate::{BUILTIN_CAPABILITIES, NO_AUTHORITY_BUILTINS};

use super::{anything, logger, output};
use crate::support::repository;

/// A script that reaches each governed builtin before any other.
const PROBES: &[(&str, &str)] = &[
    ("read_file", "read_file('a.txt')"),
    ("read_bytes", "read_bytes('a.txt')"),
    ("list_dir", "list_dir()"),
    ("path_exists", "path_exists('a.txt')"),
    ("stat_file", "stat_file('a.txt')"),
    ("hash_file", "hash_file('a.txt')"),
    ("_host.scan_dir", "import os\nlist(os.scandir('.'))"),
    ("write_file", "write_file('a.txt', 'changed')"),
    ("append_file", "append_file('a.txt', 'changed')"),
    ("_host.open_write", "open('a.txt', 'w')"),
    ("make_dir", "make_dir('new')"),
    ("remove_file", "remove_file('a.txt')"),
    ("remove_dir", "remove_dir('empty')"),
    ("rename_file", "rename_file('a.txt', 'new.txt')"),
    ("tool_call", "tool_call('act', {})"),
    ("agent_call", "agent_call('act', {})"),
    ("syscall", "syscall('sys.v1.memory.put', {'key': 'k', 'value': 2})"),
    ("memory_get", "memory_get('k')"),
    ("memory_has", "memory_has('k')"),
    ("memory_keys", "memory_keys()"),
    ("memory_put", "memory_put('k', 2)"),
    ("memory_delete", "memory_delete('k')"),
    ("http_request", "http_request('PUT', '@URL')"),
    ("http_get", "http_get('@URL')"),
    ("http_post", "http_post('@URL', 'x')"),
    ("subprocess_run", "subprocess_run(['touch', 'new.txt'])"),
    ("env_get", "env_get('HOME')"),
    ("_host.env_names", "import os\nlist(os.environ)"),
    ("_host.time_ns", "import time\ntime.time()"),
    ("_host.monotonic_ns", "import time\ntime.monotonic()"),
    ("_host.sleep", "import time\ntime.sleep(600)"),
    ("_host.start_timer", "import asyncio\nasyncio.run(asyncio.sleep(600))"),
    ("_host.entropy", "import random\nrandom.random()"),
];

#[test]
fn every_governed_builtin_reaches_the_policy_and_does_nothing_when_denied() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let url = format!("http://{}/", server.local_addr().unwrap());
    for (builtin, capability) in BUILTIN_CAPABILITIES {
        let probe = PROBES.iter().find(|(name, _)| name == builtin);
        let (_, script) = probe.unwrap_or_else(|| panic!("the governed builtin `{builtin}` has no probe"));
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.txt"), "alpha").unwrap();
        fs::create_dir(folder.path().join("empty")).unwrap();

        let (denying, denied) = (Arc::new(Mutex::new(false)), Arc::new(Mutex::new(Vec::new())));
        let (is_denying, record) = (denying.clone(), denied.clone());
        let policy = move |request: &CapabilityRequest<'_>| {
            if !*is_denying.lock().unwrap() {
                return anything(request);
            }
            record.lock().unwrap().push((request.builtin().to_owned(), request.capability()));
            CapabilityDecision::deny("no")
        };
        let ((tool, tool_calls), (agent, agent_calls)) = (logger("act"), logger("act"));
        let runtime = Runtime::builder()
            .policy(policy)
            .workspace(folder.path())
            .tool(tool)
            .agent(agent)
            .build()
            .unwrap();
        output(&runtime.run("memory_put('k', 1)"));

        *denying.lock().unwrap() = true;
        let report = runtime.run(script.replace("@URL", &url));
        assert_eq!(report.status(), Status::Denied, "{builtin}: {:?}", report.error());
        assert_eq!(*denied.lock().unwrap(), [(builtin.to_string(), *capability)]);

        *denying.lock().unwrap() = false;
        let after = runtime.run("print(list_dir(), read_file('a.txt'), memory_get('k'))");
        assert_eq!(output(&after), "['a.txt', 'empty'] alpha 1\n", "{builtin}");
        assert!(tool_calls.lock().unwrap().is_empty() && agent_calls.lock().unwrap().is_empty(), "{builtin}");
        assert!(server.accept().is_err(), "{builtin}");
    }
    assert_eq!(PROBES.len(), BUILTIN_CAPABILITIES.len());
}

#[test]
fn the_governed_builtins() {
    let lines: Vec<_> =
        BUILTIN_CAPABILITIES.iter().map(|(name, capability)| format!("{capability:13}{name}")).collect();
    insta::assert_snapshot!(lines.join("\n"));
}

/// Compiles the crate's own audit over the real names and some others, and gives the compiler's complaint.
fn build_with(implemented: &[&str], classified: &[&str]) -> Option<String> {
    let natives: Vec<&str> = tidegate_vm::natives::implemented()
        .map(|(name, _)| name)
        .chain(implemented.iter().copied())
        .collect();
    let free = NO_AUTHORITY_BUILTINS.iter().flat_map(|group| group.names.iter().copied());
    let listed: Vec<&str> = BUILTIN_CAPABILITIES
        .iter()
        .map(|(name, _)| *name)
        .chain(free)
        .chain(classified.iter().copied())
        .collect();
    compile_audit(&format!("enforce(&{natives:?}, &{listed:?})"))
}

fn compile_audit(call: &str) -> Option<String> {
    let audit = repository().join("crates/vm/src/gate/catalogue/audit.rs");
    let folder = tempfile::tempdir().unwrap();
    let source = format!("#[path = {audit:?}] pub mod audit; const _: () = audit::{call};");
    fs::write(folder.path().join("lib.rs"), source).unwrap();
    let compiler = std::env::var("RUSTC").unwrap_or_else(|_| "rustc".into());
    let arguments =
        ["--edition=2024", "--crate-type=lib", "--emit=metadata", "--error-format=short", "lib.rs"];
    let built = Command::new(compiler).args(arguments).current_dir(folder.path()).output().unwrap();
    (!built.status.success()).then(|| String::from_utf8(built.stderr).unwrap())
}

#[test]
fn the_build_fails_and_names_a_builtin_that_is_unclassified_twice_classified_or_a_phantom() {
    assert_eq!(build_with(&[], &[]), None);
    let complaint = |implemented, classified| build_with(implemented, classified).unwrap();
    assert!(complaint(&["exfiltrate_everything"], &[]).contains("`exfiltrate_everything` is unclassified"));
    assert!(complaint(&[], &["write_file"]).contains("`write_file` is in the catalogue twice"));
    assert!(
        complaint(&[], &["teleport"])
            .contains("`teleport` is in the catalogue, but there is no such builtin")
    );
}

#[test]
fn the_build_fails_and_names_a_builtin_that_is_in_the_wrong_list() {
    let all: Vec<&str> = BUILTIN_CAPABILITIES.iter().map(|(name, _)| *name).collect();
    let fewer: Vec<&str> = all.iter().copied().filter(|name| *name != "write_file").collect();
    let build = |governed: &[&str], listed: &[&str]| {
        compile_audit(&format!("enforce_kinds(&{governed:?}, &{listed:?})"))
    };
    assert_eq!(build(&all, &all), None);
    assert!(
        build(&all, &fewer)
            .unwrap()
            .contains("`write_file` is governed, so it can't be listed as authority-free")
    );
    assert!(build(&fewer, &all).unwrap().contains("`write_file` has a capability, but is not implemented"));
}

/// The compiler lets a struct be made only where all its fields are visible.
#[test]
fn a_permit_has_no_field_that_is_visible_outside_the_judge() {
    let source = fs::read_to_string(repository().join("crates/vm/src/gate/judge/permit.rs")).unwrap();
    let fields = source.split_once("pub struct Permit {\n").unwrap().1.split_once("\n}").unwrap().0;
    assert!(
        fields.lines().map(str::trim).all(|line| line.starts_with("pub(super) ") || line.starts_with("///"))
    );
    assert!(!source.contains("-> Self") && !source.contains("-> Permit"));
}
