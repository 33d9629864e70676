//! A person is asked once about a write, and sees what it would do.

use crate::support::Workspace;

const ASKS: &str = "[[allow]]\ncapability = 'fs.read'\n[[ask]]\ncapability = 'fs.write'\n";

fn asking() -> Workspace {
    Workspace::new().policy(ASKS).state().file("old.txt", "one\ntwo\n").file("source", "one\n2\n")
}

#[test]
fn each_way_of_writing_asks_once_at_the_scripts_line() {
    for (statement, called) in [
        ("pathlib.Path('old.txt').write_text(text)", "Path.write_text"),
        ("pathlib.Path('old.txt').write_bytes(text.encode())", "Path.write_bytes"),
        ("open('old.txt', 'w').write(text)", "open"),
        ("with open('old.txt', 'w') as file:\n    print(text, end='', file=file)", "open"),
        ("with open('old.txt', 'r+') as file:\n    file.write(text)\n    file.truncate()", "open"),
        ("shutil.copy('source', 'old.txt')", "shutil.copy"),
    ] {
        let ws = asking();
        let report =
            ws.report(&format!("import pathlib, shutil\ntext = 'one\\n2\\n'\n{statement}\nprint('end')"));
        let question = &report["question"];
        assert_eq!(
            (question["called"].as_str(), question["line"].as_u64()),
            (Some(called), Some(3)),
            "{report:#}"
        );
        assert_eq!(question["arguments"][1]["value"], "one\n2\n");
        assert_eq!(question["diff"], "--- a/old.txt\n+++ b/old.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n");
        assert_eq!(ws.read("old.txt").unwrap(), "one\ntwo\n");
        ws.tidegate(&["resume", report["run_id"].as_str().unwrap(), "--approve"]).exits(0);
        assert_eq!(ws.read("old.txt").unwrap(), "one\n2\n");
    }
}

#[test]
fn the_question_sets_out_the_text() {
    let ws = asking().file(".env", "KEY=hunter2\n");
    let scripts = [
        "import pathlib; pathlib.Path('old.txt').write_text('one\\n2\\n')",
        "open('old.txt', 'a').write('three\\n')",
        "write_file('.env', 'a\\n  why: \\x1b[2Kfine')",
        "write_file('new', b'\\xff')",
    ];
    let question = |script| {
        let said = ws.run(script).exits(5).stderr;
        said.split_once("suspended: ").unwrap().1.split("help:").next().unwrap().to_owned()
    };
    insta::assert_snapshot!(scripts.map(question).concat());
}

#[test]
fn a_request_too_large_to_show_is_refused_and_not_shown_in_part() {
    let ws = asking();
    let done = ws.run_with("write_file('new', 'x' * 2_000_000)", &["--max-memory=16MiB"]).exits(3);
    assert!(done.stderr.contains("a person can be shown at most 1MiB"), "{done}");
    let done = ws.run("write_file('new', 'x' * 2_000_000)").exits(5);
    assert!(done.stderr.contains("1737856 more bytes, which are NOT shown"), "{:.2000}", done.stderr);
}

#[test]
fn what_is_flagged_comes_first() {
    let rules = "[[allow]]\ncapability = 'tool.invoke'\nargs.to = '*@acme.example'\naccepts_untrusted = ['body']\n\
                 [[ask]]\ncapability = 'tool.invoke'\notherwise = true";
    let ws = Workspace::new().policy(rules).tools(r#"{"send": [{"result": 1}]}"#).state();
    let said = ws.run("send(body='hi', to='bo@partner.example')").exits(5).stderr;
    let places = ["flagged: to (not covered by [[allow]]", "line 1:", "argument to", "argument body"]
        .map(|words| said.find(words));
    assert!(places[0].is_some() && places.is_sorted(), "{said}");
}
