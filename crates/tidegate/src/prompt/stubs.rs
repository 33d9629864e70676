//! Tools as Python stubs. Their descriptions may come from a stranger's server, so none of their
//! text can leave the string or comment that it is put in.

use tidegate_capability::{Data, ToolSpec, sanitize};

use super::types::{Types, literal};

const LONGEST_DESCRIPTION: usize = 1000;

const KEYWORDS: &[&str] = &[
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue", "def",
    "del", "elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is",
    "lambda", "nonlocal", "not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
];

/// `class tools:` with a function for each, and a class within it for each server.
pub(super) fn class<'a>(namespace: &str, specs: impl Iterator<Item = &'a ToolSpec>) -> String {
    let (mut body, mut open) = (String::new(), Vec::new());
    for spec in specs {
        let mut path: Vec<&str> = spec.name.split('.').collect();
        let mut call = None;
        if !path.iter().all(|part| is_name(part)) {
            let builtin = if namespace == "tools" { "tool_call" } else { "agent_call" };
            call = Some(format!("Call it as {builtin}({}, {{...}}).", literal(&spec.name.as_str().into())));
            path = vec![&spec.name];
        }
        let name = path.pop().unwrap_or_default().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let shared = open.iter().zip(&path).take_while(|(ours, theirs)| ours == theirs).count();
        for (depth, server) in path.iter().enumerate().skip(shared) {
            body += &format!("{}class {server}:\n", indent(depth + 1));
        }
        body +=
            &function(&if is_name(&name) { name } else { format!("_{name}") }, spec, call, path.len() + 1);
        open = path;
    }
    if body.is_empty() { body } else { format!("class {namespace}:\n{body}") }
}

fn function(name: &str, spec: &ToolSpec, call: Option<String>, depth: usize) -> String {
    let mut lines: Vec<String> = call.into_iter().collect();
    lines.extend(prose(&spec.description).lines().map(str::to_owned).filter(|line| !line.trim().is_empty()));
    let parameters =
        spec.input_schema.as_ref().map_or("**arguments".to_owned(), |schema| parameters(schema, &mut lines));
    let result = spec.output_schema.as_ref().map_or("Any".to_owned(), |schema| Types::new(schema).of(schema));
    let (outer, inner) = (indent(depth), indent(depth + 1));
    let head = format!("{outer}def {name}({parameters}) -> {result}:");
    match lines.as_slice() {
        [] => format!("{head} ...\n"),
        [line] => format!("{head}\n{inner}\"\"\"{line}\"\"\"\n"),
        lines => format!("{head}\n{inner}\"\"\"{}\n{inner}\"\"\"\n", lines.join(&format!("\n{inner}"))),
    }
}

/// The parameter list. Adds what each one means to `docstring`.
fn parameters(root: &Data, docstring: &mut Vec<String>) -> String {
    let mut types = Types::new(root);
    let schema = types.resolve(root);
    let Some(properties) = schema.get("properties").and_then(Data::as_map) else {
        return "**arguments".to_owned();
    };
    let (mut named, mut awkward) = (Vec::new(), Vec::new());
    for (name, property) in properties {
        let kind = types.of(property);
        let default = match Types::is_required(schema, name) {
            true => String::new(),
            false => format!(" = {}", property.get("default").map_or("...".to_owned(), literal)),
        };
        match is_name(name) {
            true => named.push(format!("{name}: {kind}{default}")),
            false => awkward.push(Types::field(schema, name, &kind)),
        }
        if let Some(meaning) = property.get("description").and_then(Data::as_str) {
            docstring.push(prose(&format!("{name}: {meaning}")).replace('\n', " "));
        }
    }
    if !named.is_empty() {
        named.insert(0, "*".to_owned());
    }
    if !awkward.is_empty() {
        named.push(format!("**more: Unpack[TypedDict[{{{}}}]]", awkward.join(", ")));
    }
    named.join(", ")
}

/// Text that is safe inside a docstring, inside a Markdown code block.
fn prose(text: &str) -> String {
    let cut = &text[..text.floor_char_boundary(LONGEST_DESCRIPTION)];
    let clean = sanitize(cut.trim()).replace('\\', "\\\\").replace('"', "'").replace("```", "'''");
    if cut.len() < text.len() { clean + "…" } else { clean }
}

fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !KEYWORDS.contains(&name)
}

fn indent(depth: usize) -> String {
    "    ".repeat(depth)
}
