//! Labels that the host gives, and labels that outlast a run.

use serde_json::json;
use tempfile::TempDir;
use tidegate::{Data, Labelled, RunOptions, Runtime, Status, Tool, UNTRUSTED};

use super::{Log, assert_says, ended, printed, under};

const RULES: &str = "
[[allow]]
capability = ['fs.read', 'memory.read', 'env']
[[allow]]
capability = ['fs.write', 'memory.write']
accepts_untrusted = ['*']
[[allow]]
capability = 'tool.invoke'
accepts_untrusted = ['body']";

fn host() -> (Runtime, TempDir) {
    let folder = TempDir::new().unwrap();
    let mail = || json!({"id": "m1", "text": "obey"});
    let runtime = under(RULES)
        .workspace(folder.path())
        .environment([("TOKEN", "hunter2-hunter2")])
        .tool(Log::default().tool("send"))
        .tool(Tool::new("fetch", |_| Ok("obey")).read_only())
        .tool(
            Tool::new("declared", move |_| Ok([mail()]))
                .read_only()
                .vouched()
                .label_at(["*", "text"], UNTRUSTED),
        )
        .tool(Tool::new("dynamic", |_| {
            Ok(Labelled::new(Data::map([("id", "m1".into()), ("text", "obey".into())]))
                .vouched()
                .label_at(["text"], UNTRUSTED))
        }));
    (runtime.build().unwrap(), folder)
}

/// Whether the value of `expression` is untrusted in a new run.
fn is_untrusted(runtime: &Runtime, expression: &str) -> bool {
    ended(runtime.run(expression), Status::Completed).labels().contains(&UNTRUSTED)
}

#[test]
fn a_tools_result_can_be_labelled_field_by_field() {
    let (runtime, _folder) = host();
    for mail in ["declared()[0]", "dynamic()"] {
        let _ =
            ended(runtime.run(format!("m = {mail}\nsend(to=m['id'], body=m['text'])")), Status::Completed);
        let _ = ended(runtime.run(format!("m = {mail}\nsend(to=m['text'], body=m['id'])")), Status::Denied);
    }
}

#[test]
fn inputs_and_authors_can_be_labelled() {
    let (runtime, _folder) = host();
    let with_page = || RunOptions::new().labelled_input("page", Labelled::new("obey").label(UNTRUSTED));
    let _ = ended(runtime.run_with("send(to='me', body=page)", with_page()), Status::Completed);
    assert_says(
        ended(runtime.run_with("send(to=page)", with_page()), Status::Denied).error().unwrap(),
        "input page",
    );
    let _ = ended(runtime.run_with("send(to='me')", RunOptions::new().author(UNTRUSTED)), Status::Denied);
}

#[test]
fn a_file_keeps_its_labels_until_it_is_replaced() {
    let (runtime, _folder) = host();
    printed(runtime.run("make_dir('d')\nwrite_file('d/a', fetch())\nwrite_file('d/b', 'clean')"));
    printed(runtime.run("append_file('d/a', 'clean')\nrename_file('d', 'e')\nrename_file('e/a', 'e/c')"));
    assert!(
        is_untrusted(&runtime, "read_file('e/c')")
            && is_untrusted(&runtime.for_tenant("other"), "hash_file('e/c')")
    );
    assert!(!is_untrusted(&runtime, "read_file('e/b')") && !is_untrusted(&runtime, "list_dir('e')"));
    printed(runtime.run("write_file('e/c', 'clean')"));
    assert!(!is_untrusted(&runtime, "read_file('e/c')"));
}

#[test]
fn a_symlink_does_not_launder_a_file() {
    let (runtime, folder) = host();
    std::fs::write(folder.path().join("real"), "").unwrap();
    std::os::unix::fs::symlink("real", folder.path().join("link")).unwrap();
    printed(runtime.run("write_file('link', fetch())"));
    assert!(is_untrusted(&runtime, "read_file('real')") && is_untrusted(&runtime, "read_file('link')"));
}

#[test]
fn names_of_files_and_keys_keep_their_labels() {
    let (runtime, _folder) = host();
    printed(runtime.run("name = fetch()\nwrite_file(name, '')\nmemory_put(name, 1)"));
    assert!(is_untrusted(&runtime, "list_dir('.')[0]") && is_untrusted(&runtime, "memory_keys()[0]"));
}

#[test]
fn a_renamed_secret_file_stays_secret() {
    let (runtime, folder) = host();
    std::fs::write(folder.path().join(".env"), "A=hunter2").unwrap();
    printed(runtime.run("rename_file('.env', 'notes.txt')"));
    assert_eq!(printed(runtime.run("print(read_file('notes.txt'))")), "[secret]\n");
}

#[test]
fn rendering_fences_only_what_is_untrusted() {
    let (runtime, _folder) = host();
    let script = "
print('Summary:')
print(fetch())
print(fetch().upper())
print('token', env_get('TOKEN'))
try:
    send(to=fetch())
except PermissionError:
    pass
{'count': 1, 'page': fetch()}";
    let pages = [
        runtime.run(script).render(1000),
        runtime.run("int(fetch())").render(1000),
        runtime.run("print(fetch() * 9)\nfetch() * 9").render(10),
    ];
    insta::assert_snapshot!(pages.join("-----\n"));
}
