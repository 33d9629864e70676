//! The README's first screen does what it says.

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
