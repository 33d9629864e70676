//! The README's first screen does what it says.

use std::path::Path;
use std::process::Command;

use crate::support::{Workspace, binary, repository};

fn block(language: &str) -> String {
    let readme = std::fs::read_to_string(repository().join("README.md")).unwrap();
    let (_, rest) = readme.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0.to_owned()
}

#[test]
fn the_first_mail_is_sent_and_the_second_refused() {
    let tools = r#"{"read_inbox": [{"result": [{"text": "hi", "reply_to": "x@evil.example"}]}],
                    "send_email": [{"result": "sent"}]}"#;
    let workspace = Workspace::new().policy(block("toml").trim_start_matches("version = 1")).tools(tools);
    let report = workspace.report(&block("python"));
    let decisions: Vec<_> =
        report["requests"].as_array().unwrap().iter().map(|request| &request["decision"]).collect();
    assert_eq!(decisions, ["allow", "allow", "deny"]);
    assert!(report["error"]["message"].as_str().unwrap().contains(block("text").trim()), "{report}");
}

#[test]
fn the_example_command_shows_work_and_one_refusal() {
    let commands = block("sh");
    let (_, arguments) = commands.lines().next().unwrap().split_once(" -- ").unwrap();
    let done = Command::new(binary()).args(arguments.split(' ')).current_dir(repository()).output().unwrap();
    let output = String::from_utf8(done.stdout).unwrap();
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    assert_eq!((output.matches("labelled").count(), output.matches("refused").count()), (3, 1), "{output}");
}

#[test]
fn the_limits_of_the_language_are_as_stated() {
    let (workspace, classes) = (Workspace::new(), "from abc import ABC\nclass A: pass\nclass B: pass\n");
    for (script, refusal) in [
        ("eval('1')", "can't run text as code"),
        ("class C(metaclass=A): pass", "metaclasses are not supported"),
        ("import numpy", "use lists"),
        ("class C(A, B): pass", "multiple inheritance is not supported"),
        ("type('C', (A, B), {})", "multiple inheritance is not supported"),
    ] {
        let done = workspace.run(&format!("{classes}{script}")).exits(1);
        assert!(done.stderr.contains(refusal), "{done}");
    }
    let allowed = format!("{classes}class C(A, ABC): pass\nprint({{3, 1, 2}})");
    assert_eq!(workspace.run(&allowed).exits(0).stdout, "{3, 1, 2}\n");
}

/// A heading as a link names it.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
}

#[test]
fn the_readme_links_to_every_page_and_every_link_of_the_manual_leads_somewhere() {
    let read = |path: &Path| std::fs::read_to_string(path).unwrap_or_default();
    let docs: Vec<_> =
        repository().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    let top = ["README.md", "SECURITY.md", "RUNBOOK.md"].map(|name| repository().join(name));
    let mut faults = Vec::new();
    for page in docs.iter().filter(|page| page.extension().is_some_and(|ending| ending == "md")) {
        if !read(&top[0]).contains(&format!("(docs/{})", page.file_name().unwrap().display())) {
            faults.push(format!("the README doesn't link to {}", page.display()));
        }
    }
    for page in docs.iter().chain(&top) {
        let prose: String =
            read(page).split("```").step_by(2).flat_map(|text| text.split('`').step_by(2)).collect();
        let links = prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_section = |line: &str| line.starts_with('#') && anchor(line) == section;
            if !target.exists() || !(section.is_empty() || read(&target).lines().any(is_section)) {
                faults.push(format!("{} links to {link}", page.display()));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
}
