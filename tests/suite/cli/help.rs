//! Help, completions, the catalogue and the prompt.

use crate::support::Workspace;

/// The help of `command`, and of each command below it.
fn helps(workspace: &Workspace, command: &[&str]) -> Vec<String> {
    let text = workspace.tidegate(&[command, &["--help"]].concat()).exits(0).stdout;
    let listed = text
        .split_once("Commands:\n")
        .map_or("", |(_, rest)| rest)
        .lines()
        .take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    let below: Vec<String> = names.flat_map(|name| helps(workspace, &[command, &[name]].concat())).collect();
    [vec![text], below].concat()
}

#[test]
fn every_command_has_help_with_an_example() {
    let all = helps(&Workspace::new(), &[]);
    let without_shared = |help: &String| {
        assert!(help.contains("\nExample") && help.contains("--policy <FILE>"), "{help}");
        help.split("\n\n")
            .filter(|part| !part.starts_with("Options of every"))
            .collect::<Vec<_>>()
            .join("\n\n")
    };
    let rest: Vec<String> = all.iter().map(without_shared).skip(1).collect();
    insta::assert_snapshot!(format!("{}=====\n{}", all[0], rest.join("=====\n")));
}

#[test]
fn completions_know_the_commands_and_options() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Workspace::new().tidegate(&["completions", shell]).exits(0).stdout;
        assert!(script.contains("explain") && script.contains("mock-tools"), "{shell}");
    }
}

#[test]
fn the_catalogue_gives_each_builtin_a_capability_or_a_reason() {
    let workspace = Workspace::new();
    let all = workspace.tidegate(&["builtins", "--json"]).exits(0).json();
    for builtin in all.as_array().unwrap() {
        assert_ne!(builtin["capability"].is_string(), builtin["reason"].is_string(), "{builtin}");
    }
    let text = workspace.tidegate(&["builtins"]).exits(0).stdout;
    let governed: Vec<&str> = text.split("\n\n").filter(|group| group.starts_with("Governed")).collect();
    insta::assert_snapshot!(governed.join("\n"));
}

#[test]
fn the_prompt_has_the_limits_the_rules_and_the_tools() {
    insta::assert_snapshot!(super::mail_room().tidegate(&[
        "prompt",
        "--max-time=5s",
        "--allow=fs.write=out/**"
    ]));
}
