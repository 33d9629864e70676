use super::{FILES, Outcomes, assert_says, token};
use crate::support::Workspace;

fn workspace(scan: &str) -> Workspace {
    let rest = "[[allow]]\ncapability = ['tool.invoke', 'memory.write']\n[[allow]]\ncapability = 'tool.invoke'\n\
                target = 'search'\nread_only = true\n[scan]\n";
    let tools = r#"{"post": [{"result": "posted"}], "search": [{"result": "found"}]}"#;
    Workspace::new().policy(&format!("{FILES}{rest}{scan}")).tools(tools).file("a.txt", "alpha")
}

#[test]
fn a_credential_leaves_by_no_mutation_and_is_never_shown() {
    let ws = workspace("").state();
    let token = token();
    let (head, tail) = token.split_at(20);
    for call in [
        "write_file('a.txt', 'one\\n' + key)",
        "write_file('a.txt', key.encode())",
        "write_file(key, '')",
        "open('a.txt', 'w').write(key)",
        "tools.post(body={'text': ['see ' + key]})",
        "tools.post(body={key: 1})",
        "memory_put('k', key)",
        "append_file('b.txt', key[:9])\nappend_file('b.txt', key[9:])",
    ] {
        let report = ws.report(&format!("key = {head:?} + {tail:?}\n{call}"));
        assert_says(report["error"]["message"].as_str().unwrap_or(call), "a GitHub token");
        let journal = ws.tidegate(&["show", report["run_id"].as_str().unwrap(), "--json"]).exits(0).stdout;
        assert!(!format!("{report}{journal}").contains(&token), "{call}\n{report}\n{journal}");
    }
    assert_eq!(ws.read("a.txt").unwrap(), "alpha");
    assert_says(&ws.denial(&format!("write_file('a.txt', 'one\\n' + {token:?})")), "line 2 of `content`");
    assert_eq!(ws.prints(&format!("print(tools.search(q={token:?}))")), "found\n");
}

#[test]
fn links_and_blobs_are_refused_on_request() {
    let (link, blob) =
        ("tools.post(body='![x](https://github.com.evil.example/p)')", "write_file('b', 'aB3' * 80)");
    let (lenient, strict) = (workspace(""), workspace("urls = ['github.com']\nblobs = true"));
    lenient.prints(&format!("{blob}\n{link}"));
    assert_says(&strict.denial(link), "a link");
    assert_says(&strict.denial(blob), "encoded");
    strict.prints(
        "import uuid\nwrite_file('b', f'https://github.com/a {hash_file(\"a.txt\")} {uuid.uuid4()}')",
    );
}

/// Only judges the write. Tokens are put together here so that this file holds none.
fn is_refused(content: &str) -> bool {
    let policy = tidegate::Policy::default().allow("fs.write").unwrap();
    let runtime =
        tidegate::Runtime::builder().policy(policy).workspace(env!("CARGO_MANIFEST_DIR")).build().unwrap();
    let write = tidegate::Probe::new("fs.write", "a.txt").unwrap().argument("content", content);
    runtime.explain(&write).unwrap().by() == tidegate::Judge::Scan
}

#[test]
fn current_tokens_are_found_and_names_and_placeholders_are_not() {
    let body = "k3Jx9QmZ2vLr8TnB5wYc7HdF1sGa4UeP6oXi".repeat(2);
    for prefix in [
        "ghs_15368_eyJ",
        "AQ.Ab8",
        "glcbt-6a_",
        "gloas-",
        "glagent-",
        "glsoat-",
        "gsk_",
        "xapp-1-",
        "sk-ant-api03-",
    ] {
        assert!(is_refused(&format!("see {prefix}{body}.")), "{prefix}");
    }
    for text in [
        "feature/task-ant-colony-optimisation-for-the-route-planner",
        "sk-proj-planning-notes-for-the-2027-roadmap-review",
        "linuxapp-installation-and-setup-guide",
        "xoxb-your-slack-bot-token-here",
        "glpat-REPLACE_WITH_A_REAL_TOKEN",
        "hvs.configuration_of_the_staging_cluster",
        "AKIAIOSFODNN7EXAMPLE",
        "see FAQ.md and docs/AQ.frequently-asked-questions-about-air-quality",
    ] {
        assert!(!is_refused(text), "{text}");
    }
}

#[test]
fn a_token_is_found_wherever_a_long_text_is_divided() {
    for before in [(1 << 17) - 41, (1 << 17) - 20, (1 << 17) - 2, 1 << 17, 300_000] {
        assert!(
            is_refused(&format!("{}ghp_{} and more", " ".repeat(before), "k3Jx9Q".repeat(6))),
            "{before}"
        );
    }
}
