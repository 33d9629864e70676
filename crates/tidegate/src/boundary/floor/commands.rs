//! Reading a command before it starts. This is a courtesy, which turns the obvious cases into
//! clear denials: the sandbox is what holds a program to the workspace.

use tidegate_capability::{Command, NormalPath};

use super::git;
use crate::boundary::roots::Roots;

/// Programs that run whatever their arguments, or files in the workspace, tell them to.
const RUN_CODE: &[&str] = &[
    "awk", "bash", "bun", "bundle", "busybox", "cargo", "cmake", "dash", "deno", "docker", "env", "find",
    "fish", "gawk", "git", "go", "gradle", "java", "just", "ksh", "lua", "make", "mvn", "nice", "ninja",
    "node", "nohup", "npm", "npx", "perl", "php", "pip", "pnpm", "pytest", "python", "rake", "ruby", "sed",
    "sh", "sudo", "tar", "timeout", "tox", "uv", "xargs", "yarn", "zsh",
];

/// Programs whose first operand is a pattern, which often starts with `/`.
const TAKE_A_PATTERN: &[&str] = &["awk", "gawk", "grep", "rg", "sed", "tr"];

const STANDARD_DEVICES: &[&str] = &["/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr"];

fn file_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

/// Whether leave to run `program` is leave to run anything: an interpreter, a build tool, or a file
/// that a script could have written.
pub(crate) fn runs_code(program: &str) -> bool {
    let name = file_name(program).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    RUN_CODE.contains(&name) || program.contains('/') && !program.starts_with('/')
}

pub(super) fn refusal(command: &Command, roots: &Roots) -> Option<String> {
    let (program, arguments) = command.argv.split_first()?;
    if forces_push(program, arguments) {
        return Some(
            "the floor refuses a git push that forces; push without forcing, or to a new branch".to_owned(),
        );
    }
    if !program.starts_with('/') && is_outside(program, &command.cwd, roots) {
        return Some("the program is outside the workspace".to_owned());
    }
    let pattern = pattern_position(program, arguments);
    let (position, _) = arguments.iter().enumerate().find(|&(position, argument)| {
        Some(position) != pattern
            && possible_paths(argument).any(|path| is_outside(path, &command.cwd, roots))
    })?;
    Some(format!("argv[{}] points outside the workspace; use a path relative to the workspace", position + 1))
}

fn forces_push(program: &str, arguments: &[String]) -> bool {
    let is_git = |word: &str| file_name(word).eq_ignore_ascii_case("git");
    if is_git(program) {
        return git::forces_push(&arguments.iter().map(String::as_str).collect::<Vec<_>>());
    }
    runs_code(program)
        && arguments.join(" ").split([';', '&', '|', '\n', '(', ')', '`']).any(|line| {
            let words = line.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
            git::forces_push(&words.skip_while(|word| !is_git(word)).skip(1).collect::<Vec<_>>())
        })
}

fn pattern_position(program: &str, arguments: &[String]) -> Option<usize> {
    if !TAKE_A_PATTERN.contains(&file_name(program)) {
        return None;
    }
    // With the pattern in a file or attached to an option, the first operand is a file.
    let supplies_pattern = |argument: &String| match argument.strip_prefix("--") {
        Some(long) => {
            ["file", "regexp", "expression"].iter().any(|name| long.split('=').next() == Some(name))
                || long == "files"
        }
        None => argument.starts_with('-') && argument != "-e" && argument.contains(['e', 'f']),
    };
    arguments
        .iter()
        .position(|argument| !argument.starts_with('-'))
        .filter(|_| !arguments.iter().any(supplies_pattern))
}

/// The argument, and the values in `--flag=value`, `name=value`, `-Xvalue`, `@file` and `file://path`.
fn possible_paths(argument: &str) -> impl Iterator<Item = &str> {
    let assigned = argument.split_once('=').filter(|(name, _)| !name.contains(' ')).map(|(_, value)| value);
    let attached =
        argument.strip_prefix('-').and_then(|flag| flag.strip_prefix(|c: char| c.is_ascii_alphabetic()));
    // `cut -d/` names a separator.
    [Some(argument), assigned, attached.filter(|value| *value != "/")]
        .into_iter()
        .flatten()
        .map(|value| value.strip_prefix('@').or_else(|| value.strip_prefix("file://")).unwrap_or(value))
}

fn is_outside(text: &str, folder: &NormalPath, roots: &Roots) -> bool {
    if text.starts_with("~/") {
        return true;
    }
    let path = if text.starts_with('/') { NormalPath::from_script(text) } else { folder.join(text) };
    path.is_ok_and(|path| roots.locate(&path).is_err() && !STANDARD_DEVICES.contains(&path.as_str()))
}
