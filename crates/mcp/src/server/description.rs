//! The description of `run_script`, with what matters most first.

use std::collections::BTreeMap;
use std::path::Path;

use tidegate::Prompt;

/// Claude Code cuts a description here.
const LONGEST: usize = 2048;

const OPENING: &str = "\
Runs a Python script and gives its output and last value. First call search_tools: with words, for the signatures of \
the tools that scripts can call; with an empty query, for the modules, limits and rules.
Variables last between calls. Call a tool as `tools.SERVER.NAME(x=1)`; it returns plain data, or raises `ToolError`. \
Filter in the script, and print only what you need. To see an image, make its block the last value. Ordinary Python \
works, with much of the standard library, but no `eval`, `exec` or packages. What is not allowed raises \
`PermissionError`, which says why: don't try to get around it.
";

/// A part that would not fit is left out whole, since `search_tools` has it too.
pub(crate) fn of_run_script(prompt: Option<&Prompt>, workspace: Option<&Path>) -> String {
    let place = workspace.map(|path| {
        format!("Servers' tools need real paths: to them the workspace is {:?}.\n", path.to_string_lossy())
    });
    let of_prompt =
        prompt.into_iter().flat_map(|prompt| [counts(prompt), rules(prompt), stubs(prompt)]).flatten();
    place.into_iter().chain(of_prompt).fold(OPENING.to_owned(), |text, part| {
        if text.len() + part.len() <= LONGEST { text + &part } else { text }
    })
}

fn counts(prompt: &Prompt) -> Option<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    for spec in prompt.tools() {
        *counts.entry(spec.name.rsplit_once('.').map_or("others", |(server, _)| server)).or_default() += 1;
    }
    counts.extend((!prompt.agents().is_empty()).then_some(("agents", prompt.agents().len())));
    let counts: Vec<_> = counts.iter().map(|(server, count)| format!("{server} ({count})")).collect();
    (!counts.is_empty()).then(|| format!("Tools: {:.600}\n", counts.join(", ")))
}

fn rules(prompt: &Prompt) -> Option<String> {
    let guide = prompt.guide();
    Some(format!("\n{}\n", guide[guide.find("## Permissions")?..].trim_end()))
}

fn stubs(prompt: &Prompt) -> Option<String> {
    // More than these never fit, and are costly to write out.
    let are_few = (1..=20).contains(&(prompt.tools().len() + prompt.agents().len()));
    are_few.then(|| format!("\n## Tools\n```python\n{}```\n", prompt.stubs()))
}
