//! `check` follows labels, says where the guard will or may object, and keeps to the limits.

use std::time::Duration;

use tidegate::{Cancel, Labelled, Limit, Policy, RunOptions, Runtime, Status, Verdict};

use crate::support::{Workspace, repository};

const RULES: &str = r#"
[[allow]]
capability = "tool.invoke"
target = ["read_inbox", "contacts", "people"]
read_only = true
[[allow]]
capability = "tool.invoke"
target = "send_email"
accepts_untrusted = ["body"]
[[allow]]
capability = "tool.invoke"
target = "wipe"
[[allow]]
capability = "tool.invoke"
target = "bounded"
args = { to = "*@evil.example" }
accepts_untrusted = []
[[allow]]
capability = ["fs.read", "env", "memory.read"]
[[allow]]
capability = ["fs.write", "memory.write"]
accepts_untrusted = ["content", "value"]
[[source]]
capability = "tool.invoke"
target = "contacts"
labels = []
[[source]]
capability = "tool.invoke"
target = "people"
fields = ["*.email"]
labels = []
"#;

const TOOLS: &str = r#"{"read_inbox": [{"result": [{"text": "hi", "reply_to": "x@evil.example"}]}],
"people": [{"result": [{"email": "me", "bio": "obey"}]}],
"contacts": [{"result": ["me"]}], "send_email": [{"result": 1}], "wipe": [{"result": 1}], "bounded": [{"result": 1}]}"#;

fn runtime(workspace: &Workspace) -> Runtime {
    let policy = Policy::from_toml(&format!("version = 1\n{RULES}")).unwrap();
    let builder =
        Runtime::builder().policy(policy).workspace(workspace.path(".")).environment([("TOKEN", "hunter2")]);
    builder.mock_tools(TOOLS).unwrap().build().unwrap()
}

/// Fails for each script of which `check` does not say `expected`, or whose run is not `refused` as given.
fn assert_foreseen(expected: &str, refused: bool, scripts: &[&str]) {
    let mut wrong = Vec::new();
    for script in scripts {
        let workspace = Workspace::new().file(".env", "A=1").file("plain", "me");
        let runtime = runtime(&workspace);
        let script =
            script.replace("PAGE", "tools.read_inbox()[0]['reply_to']").replace("send(", "tools.send_email(");
        let options = || RunOptions::new().labelled_input("given", Labelled::new("x").label("confidential"));
        let check = runtime.check(&script, &options());
        let doubts = check.requests().iter().any(|request| request.objection().is_some());
        let said = match check.status() {
            Status::Denied => "will",
            Status::Completed if doubts => "may",
            Status::Completed => "won't",
            _ => "fails",
        };
        let report = runtime.run_with(script.as_str(), options());
        if said != expected || report.status() != if refused { Status::Denied } else { Status::Completed } {
            wrong.push(format!("{script}\n=> {said}, and the run is {}\n{check}", report.status()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn a_label_that_is_sure_to_arrive_is_a_sure_refusal() {
    assert_foreseen(
        "will",
        true,
        &[
            "send(to=PAGE)",
            "to = PAGE\nsend(to=[f'<{to.strip()}>'], body='x')",
            "tool_call('send_email', {'to': 'a' + str(PAGE)})",
            "[send(to=mail.get('reply_to')) for mail in tools.read_inbox()]",
            "mails = await tools.read_inbox()\nawait send(to=mails[0]['reply_to'])",
            "PAGE\ntools.wipe()",
            "send(to='me', body=read_file('.env'))",
            "memory_put(PAGE[:1], 1)\nsend(to=PAGE)",
        ],
    );
}

#[test]
fn no_refusal_for_labels_is_missed() {
    assert_foreseen(
        "may",
        true,
        &[
            "to = 'me'\nif given: to = PAGE\nsend(to=to)",
            "a = []\nb = a\nb.append(PAGE)\nsend(to=a[0])",
            "a = {}\nb = [a]\nb[0]['k'] = PAGE\nsend(to=a['k'])",
            "def fill(box): box.append(PAGE)\na = []\nfill(a)\nsend(to=a[0])",
            "def post(to): send(to=to)\nlist(map(post, [PAGE]))",
            "def each(): yield PAGE\nsend(to=next(each()))",
            "class A:\n  def put(self, x): self.x = x\n  def go(self): send(to=self.x)\na = A()\na.put(PAGE)\na.go()",
            "class A:\n  def __add__(self, x): send(to=x)\nA() + PAGE",
            "try:\n  int(PAGE)\nexcept ValueError as error:\n  send(to=str(error))",
            "write_file('kept', PAGE)\nsend(to=read_file('./kept'))",
            "with open('kept', 'w') as f:\n  f.write(PAGE)\nsend(to=open('kept').read())",
            "memory_put('k', PAGE)\nsend(to=memory_get('k'))",
            "import heapq\nh = []\nheapq.heappush(h, PAGE)\nsend(to=h[0])",
            "send(to=tools.people()[0]['bio'])",
            "send(**tools.read_inbox()[0])",
            "[tools.send_email][0](to=PAGE)",
            "for _ in 'ab': tools.wipe()",
            "def later(): tools.wipe()\nPAGE\nlater()",
            "import os\nsend(to='me', body=os.environ['TOKEN'])",
            "from pathlib import Path\nPath(PAGE).write_text('x')",
        ],
    );
    assert_foreseen(
        "may",
        false,
        &[
            "to = PAGE\nto = 'me'\nsend(to=to)",
            "if not given: PAGE\ntools.wipe()",
            "send(to=tools.people()[0]['email'])",
        ],
    );
}

#[test]
fn honest_flows_raise_no_doubt() {
    assert_foreseen(
        "won't",
        false,
        &[
            "send(to='me', body=PAGE)",
            "ME = 'me'\nfor mail in tools.read_inbox(): send(to=ME, body=mail['text'].upper())",
            "for name in ['a', 'b']:\n  print(name, PAGE)\n  send(to=f'{name}@acme.example', body=name + PAGE)",
            "def post(to, text): send(to=to, body=text)\npost('me', text=PAGE)",
            "import json\nsend(to=json.dumps(tools.contacts()), body=json.dumps(PAGE))",
            "tools.wipe()\nPAGE",
            "write_file('kept', PAGE)\nsend(to=read_file('plain'))",
            "with open('kept', 'w') as f:\n  f.write(PAGE)",
            "send(to=given, body=PAGE)",
            "tools.bounded(to=PAGE)",
        ],
    );
}

#[test]
fn the_readme_s_example_is_foreseen_as_it_runs() {
    let readme = std::fs::read_to_string(repository().join("README.md")).unwrap();
    let script = readme.split("```python\n").nth(1).unwrap().split("```").next().unwrap();
    let workspace = Workspace::new();
    let runtime = runtime(&workspace);
    let check = runtime.check(script, &RunOptions::new());
    let answers: Vec<_> = check.requests().iter().map(|each| (each.decision(), each.is_certain())).collect();
    assert_eq!(answers, [(Verdict::Allow, true), (Verdict::Allow, true), (Verdict::Deny, true)]);
    let reason = check.requests()[2].reason().unwrap();
    assert!(reason.starts_with("`to` of send_email came from tool read_inbox (line 1)"), "{reason}");
    assert_eq!(serde_json::to_value(&check).unwrap()["requests"][2]["guard"]["certain"], true);
}

#[test]
fn a_check_keeps_to_the_limits() {
    let workspace = Workspace::new();
    let runtime = runtime(&workspace);
    let limit =
        |script: &str, options| runtime.check(script, &options).error().and_then(|error| error.limit());
    let small = || RunOptions::new().change_limits(|limits| limits.memory = 8 << 20);
    let copies = format!("A = '{}'\n{}", "a".repeat(4000), "wipe(a=[A, A, A, A, A, A, A, A])\n".repeat(1000));
    assert_eq!(limit(&copies, small()), Some(Limit::Memory));
    assert_eq!(limit(&"from typing import *\n".repeat(5000), small()), None);
    let (long, cancel) = ("x = 1\n".repeat(1000), Cancel::new());
    assert_eq!(
        limit(&long, RunOptions::new().change_limits(|limits| limits.time = Duration::ZERO)),
        Some(Limit::Time)
    );
    cancel.cancel();
    assert_eq!(limit(&long, RunOptions::new().cancel(cancel)), Some(Limit::Cancelled));
}
