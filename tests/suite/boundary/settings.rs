//! `BoundarySettings`, as a host whose policy is written in Rust sets them.

use tidegate::{
    BoundarySettings, CapabilityDecision, CapabilityRequest, Policy, Runtime, RuntimeBuilder, Status, Terms,
};

use super::sandbox::sandboxed;
use super::server::{Server, response};
use crate::embedding::{assert_says, ended, printed};
use crate::support::Workspace;

fn allowing(terms: Terms, settings: BoundarySettings, ws: &Workspace) -> RuntimeBuilder {
    let policy = move |_: &CapabilityRequest<'_>| CapabilityDecision::allow().with_terms(terms.clone());
    Runtime::builder().policy(policy).boundary(settings).workspace(ws.path(""))
}

/// The script completes under the first settings, and is denied under the second.
#[track_caller]
fn assert_tells_apart(ws: &Workspace, script: &str, lenient: BoundarySettings, strict: BoundarySettings) {
    let status = |settings| allowing(Terms::new(), settings, ws).build().unwrap().run(script).status();
    assert_eq!([lenient, strict].map(status), [Status::Completed, Status::Denied], "{script}");
}

#[test]
fn the_scan_mounts_and_private_hosts_take_effect() {
    let (ws, plain) = (Workspace::new().file("../data/a", ""), BoundarySettings::default);
    let link = "write_file('a', 'https://a.example')";
    assert_tells_apart(&ws, link, plain().scan_urls(["a.example"]), plain().scan_urls(["b.example"]));
    let blob = "import base64\nwrite_file('a', base64.b64encode(bytes(range(256))))";
    assert_tells_apart(&ws, blob, plain(), plain().scan_blobs());
    let data = ws.path("../data");
    assert_tells_apart(
        &ws,
        "write_file('/d/b', '')",
        plain().mount_writable(&data, "/d"),
        plain().mount(&data, "/d"),
    );
    let site = Server::start(|_, _| response("200 OK", ""));
    let get = format!("http_get({:?})", site.origin.replace("127.0.0.1", "localhost"));
    assert_tells_apart(&ws, &get, plain().private_host("localhost"), plain());
}

#[test]
fn the_sandbox_can_be_widened_or_switched_off() {
    let Some(ws) = sandboxed("") else { return };
    let (ws, plain) = (ws.file("../kit/note", "seen"), BoundarySettings::default);
    let kit = ws.path("../kit").canonicalize().unwrap();
    let script = format!("subprocess_run(['sh'], input='cat {}/note')['stdout']", kit.display());
    for (settings, expected) in
        [(plain(), ""), (plain().sandbox_read(&kit), "seen"), (plain().sandbox_off(), "seen")]
    {
        let report = allowing(Terms::new(), settings, &ws).build().unwrap().run(script.as_str());
        assert_eq!(report.value().as_str(), Some(expected));
    }
}

#[test]
fn a_child_gets_the_runtimes_variables_and_only_those_that_every_policy_names() {
    let ws = Workspace::new();
    let builder = allowing(Terms::new().env(["A", "B"]), BoundarySettings::default().sandbox_off(), &ws);
    let file = Policy::from_toml("version = 1\n[[allow]]\ncapability = 'subprocess'\nenv = ['A']").unwrap();
    let runtime = builder.policy(file).environment([("A", "1"), ("B", "2")]).build().unwrap();
    assert_eq!(
        printed(runtime.run("print(subprocess_run(['sh'], input='echo $A$B')['stdout'], end='')")),
        "1\n"
    );
}

#[test]
fn a_credential_goes_only_where_it_was_meant_to_and_every_policy_agrees() {
    let (ws, site) = (Workspace::new(), Server::start(|_, _| response("200 OK", "")));
    let attaching = |origin| {
        let settings = BoundarySettings::default().sandbox_off().credential("api", origin, "hunter2");
        allowing(Terms::new().names_host().credential("api"), settings, &ws)
    };
    let (get, origin) = (format!("http_get({:?})", site.origin), Some(site.origin.as_str()));
    for (origin, script) in [(None, get.as_str()), (origin, "subprocess_run(['true'])")] {
        let report = ended(attaching(origin).build().unwrap().run(script), Status::Denied);
        assert_says(report.error().unwrap(), "`origin`");
    }
    printed(attaching(origin).build().unwrap().run(get.as_str()));
    let file = Policy::default().allow(&format!("network={}/**", site.origin)).unwrap();
    printed(attaching(origin).policy(file).build().unwrap().run(get.as_str()));
    assert_eq!(
        site.received().iter().map(|request| request.contains("hunter2")).collect::<Vec<_>>(),
        [true, false]
    );
}
