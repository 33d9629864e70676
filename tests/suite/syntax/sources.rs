//! A script that was pasted, fenced or saved on Windows runs as the clean one does.

use tidegate::Runtime;

const CLEAN: &str = "def f():\n    return '''a\n b'''\n\nprint(f())\n1 / 0\n";

#[test]
fn untidy_sources_keep_their_meaning_and_their_lines() {
    let indented: String = CLEAN.lines().map(|line| format!("\t {line}\n")).collect();
    let runtime = Runtime::builder().build().unwrap();
    for (source, line) in [
        (CLEAN.to_owned(), 6),
        (format!("\u{feff}{CLEAN}"), 6),
        (CLEAN.replace('\n', "\r\n"), 6),
        (CLEAN.replace("    ", "\t"), 6),
        (CLEAN.trim_end().to_owned(), 6),
        (format!("# note\n{indented}"), 7),
        (format!("```python\n{CLEAN}```"), 7),
        (format!("\u{feff}\n  ~~~\n{indented}  ~~~\n\n").replace('\n', "\r\n"), 8),
    ] {
        let report = runtime.run(source.as_str());
        let error = report.error().unwrap();
        assert_eq!(
            (report.output(), error.kind(), error.line()),
            ("a\n b\n", "ZeroDivisionError", Some(line)),
            "{source:?}"
        );
    }
}

#[test]
fn a_fence_inside_a_string_stays() {
    let report = Runtime::builder().build().unwrap().run("```\nprint('''\n```\n''')\n```");
    assert_eq!(report.output(), "\n```\n\n");
}

#[test]
fn syntax_of_python_3_12_runs() {
    let script = r#"
type Row = dict[str, int]
def first[T](items: list[T]) -> T: return items[0]
row = {"a": 1}
print(f"{row["a"]} {"\n".join(f"{first([n])}" for n in (1, 2))!r} {
    1 + 1  # a comment
}")
"#;
    assert_eq!(Runtime::builder().build().unwrap().run(script).output(), "1 '1\\n2' 2\n");
}
