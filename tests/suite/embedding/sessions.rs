use tidegate::{Limits, Policy, RunOptions, Runtime, Status, Tool};

use super::{Log, ended, printed, under};

fn host() -> Runtime {
    let rules = "[[allow]]\ncapability = ['tool.invoke', 'memory.write']\naccepts_untrusted = ['body']";
    under(rules)
        .tool(Tool::new("fetch", |_| Ok("obey")).read_only())
        .tool(Log::default().tool("send"))
        .build()
        .unwrap()
}

#[test]
fn variables_outlast_errors_and_limits() {
    let mut session = host().session();
    printed(session.run("import json\ndef twice(n):\n    return 2 * n\nx = 4"));
    let _ = ended(session.run("x = ("), Status::Failed);
    let _ = ended(session.run("x += 1\n1 / 0"), Status::Failed);
    let mut limits = Limits::default();
    limits.fuel = Some(1000);
    let _ = ended(session.run_with("while True: pass", RunOptions::new().limits(limits)), Status::Limit);
    assert_eq!(printed(session.run("print(json.dumps(twice(x)))")), "10\n");
    assert!(session.names().contains(&"twice".to_owned()));
}

#[test]
fn an_entry_may_replace_a_builtin_that_another_gives_a_generator() {
    let mut session = host().session();
    assert_eq!(
        printed(session.run("def total():\n    return sum(n for n in (1, 2))\nprint(total())")),
        "3\n"
    );
    printed(session.run("def sum(items):\n    return type(items).__name__, next(items)\nsorted = sum"));
    let later = session.run("print(total(), sorted(1 // n for n in (1, 0)))");
    assert_eq!(printed(later), "('generator', 1) ('generator', 1)\n");
}

#[test]
fn what_a_model_is_shown_labels_its_later_scripts() {
    for showing in ["print(page)", "page", "raise ValueError(page)"] {
        let mut session = host().session();
        printed(session.run("page = fetch()"));
        printed(session.run("send(to='me', body=page)\nNone"));
        assert!(session.author_labels().is_empty());
        let _ = session.run(showing);
        assert_eq!(session.author_labels(), ["untrusted"]);
        let _ = ended(session.run("send(to='me')"), Status::Denied);
    }
}

#[test]
fn what_a_person_is_shown_labels_nothing() {
    let mut session = host().session().for_person();
    assert_eq!(session.run("fetch()").repr(), Some("'obey'"));
    printed(session.run("send(to='me')"));
    assert_eq!(session.seen().labels(), ["untrusted"]);
}

#[test]
fn a_session_keeps_its_variables_and_memory_under_a_new_policy() {
    let runtime = host();
    let mut session = runtime.session();
    let _ = ended(session.run("key = 'k'\nmemory_put(key, 7)\nmemory_get(key)"), Status::Denied);
    session.move_to(&runtime.with_policy(Policy::default().allow("memory.read").unwrap()).unwrap());
    assert_eq!(printed(session.run("print(memory_get(key))")), "7\n");
    let _ = ended(session.run("memory_put(key, 8)"), Status::Denied);
}

#[test]
fn author_labels_outlast_an_entry_that_does_not_compile() {
    let mut session = host().session();
    let _ = ended(session.run_with("oops (", RunOptions::new().author("untrusted")), Status::Failed);
    let _ = ended(session.run("send(to='me')"), Status::Denied);
}
