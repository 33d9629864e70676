//! Options that a command accepts and has no use for.
//!
//! They are not errors, so that one set of options serves every command. But an operator must not
//! believe that such an option is in force, so each is warned of.

use clap::ArgMatches;
use clap::parser::ValueSource;

const RULES: &[&str] = &["policy", "allow"];
const TOOLS: &[&str] = &["mock_tools", "mcp_config"];
const WORKSPACE: &[&str] = &["workspace", "workspace_name"];
const STATE: &[&str] = &["state", "tenant"];
const JSON: &[&str] = &["json"];

/// A warning for each reason why some of the options given will do nothing.
pub fn warnings(mut matches: &ArgMatches) -> Vec<String> {
    let mut words = Vec::new();
    while let Some((word, inner)) = matches.subcommand() {
        words.push(word);
        matches = inner;
    }
    let is_given = |id: &str| {
        matches.ids().any(|own| own == id) && matches.value_source(id) == Some(ValueSource::CommandLine)
    };
    let warning = |(ids, why): (Vec<&str>, &str)| {
        let given = ids.into_iter().filter(|id| is_given(id));
        let options: Vec<_> = given.map(|id| format!("--{}", id.replace('_', "-"))).collect();
        (!options.is_empty()).then(|| format!("`{}` ignores {}: {why}", words.join(" "), options.join(", ")))
    };
    unused(&words, is_given).into_iter().filter_map(warning).collect()
}

/// The options that a command doesn't use, by their ids, and why.
fn unused(command: &[&str], is_given: impl Fn(&str) -> bool) -> Vec<(Vec<&'static str>, &'static str)> {
    let (all, only_state) = ([RULES, TOOLS, WORKSPACE, STATE].concat(), [RULES, TOOLS, WORKSPACE].concat());
    match command {
        ["replay"] => vec![
            (RULES.into(), "every decision comes from the journal, and no rule is applied again"),
            (TOOLS.into(), "it calls no tool"),
        ],
        ["diff" | "apply" | "discard"] => vec![(TOOLS.into(), "it calls no tool")],
        ["runs" | "show" | "prune" | "sessions", ..] => vec![(only_state, "it works on the state alone")],
        ["state", "copy"] => vec![
            ([RULES, TOOLS, &["tenant"]].concat(), "it copies the state of every tenant"),
            (
                if is_given("workspace_name") { Vec::new() } else { vec!["workspace"] },
                "no name is given for it",
            ),
        ],
        ["state", _] => vec![([&only_state, &["tenant"][..]].concat(), "it works on the whole state")],
        ["check"] => vec![(vec!["max_fuel", "max_calls", "max_output"], "it doesn't run the script")],
        ["prompt"] => vec![([WORKSPACE, STATE, &["max_fuel"]].concat(), "the prompt is the same without")],
        ["mcp"] => vec![(JSON.into(), "it speaks MCP")],
        ["serve"] => vec![(JSON.into(), "it speaks HTTP")],
        ["serve", "token"] => vec![(all, "a token is only random")],
        ["builtins"] => vec![(all, "the builtins are always the same")],
        ["completions"] => vec![([&all, JSON].concat(), "the script is always the same")],
        ["policy", "init"] if is_given("run") => vec![(only_state, "it drafts from the journal alone")],
        ["policy", "init"] if is_given("script") => {
            vec![([RULES, STATE].concat(), "it drafts a new policy from the script")]
        }
        ["policy", "init"] => vec![(all, "with no script or run, it prints the starter")],
        ["policy", "show"] => vec![(only_state, "it works on the state alone")],
        ["policy", "test"] => vec![(TOOLS.into(), "every result comes from the journal")],
        ["policy", "lint"] => vec![
            (if is_given("file") { vec!["policy"] } else { Vec::new() }, "it reads the file that is named"),
            (STATE.into(), "it looks at no run"),
        ],
        _ => Vec::new(),
    }
}
