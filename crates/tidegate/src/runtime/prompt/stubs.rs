//! Tools as Python stubs.

use tidegate_capability::{Data, ToolSpec};
use tidegate_vm::machine::Registry;

use super::spelling::{is_name, literal, prose};
use super::types::{Declarations, Types};

/// `class tools:` with a function for each, and a class within it for each server.
pub(super) fn class<'a>(
    namespace: &str,
    specs: impl Iterator<Item = &'a ToolSpec>,
    declarations: &mut Declarations,
) -> String {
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
        body += &function(
            &if is_name(&name) { name } else { format!("_{name}") },
            spec,
            call,
            path.len() + 1,
            declarations,
        );
        open = path;
    }
    if body.is_empty() { body } else { format!("class {namespace}:\n{body}") }
}

fn function(
    name: &str,
    spec: &ToolSpec,
    call: Option<String>,
    depth: usize,
    declarations: &mut Declarations,
) -> String {
    let mut lines: Vec<String> = call.into_iter().collect();
    lines.extend(prose(&spec.description).lines().map(str::to_owned).filter(|line| !line.trim().is_empty()));
    let parameters = parameters(spec, declarations, &mut lines);
    let result = spec.output_schema.as_ref().map_or("Any".to_owned(), |schema| {
        Types::new(schema, declarations).of(schema, &format!("{name} result"))
    });
    let (outer, inner) = (indent(depth), indent(depth + 1));
    let head = format!("{outer}def {name}({parameters}) -> {result}:");
    match lines.as_slice() {
        [] => format!("{head} ...\n"),
        [line] => format!("{head}\n{inner}\"\"\"{line}\"\"\"\n"),
        lines => format!("{head}\n{inner}\"\"\"{}\n{inner}\"\"\"\n", lines.join(&format!("\n{inner}"))),
    }
}

/// The parameter list, as a call binds it. Adds what each parameter means to `docstring`.
fn parameters(spec: &ToolSpec, declarations: &mut Declarations, docstring: &mut Vec<String>) -> String {
    let Some(schema) = &spec.input_schema else { return "**arguments".to_owned() };
    let mut types = Types::new(schema, declarations);
    let fields = types.fields(schema);
    if fields.is_empty() && schema.get("properties").is_none() {
        return match (
            types.of(schema, &format!("{} arguments", spec.name)),
            schema.get("type").and_then(Data::as_str),
        ) {
            (kind, _) if kind == "Any" || kind == "dict" => "**arguments".to_owned(),
            (kind, None | Some("object")) => format!("**arguments: Unpack[{kind}]"),
            (kind, _) => format!("payload: {kind}, /"),
        };
    }
    let (mut named, mut awkward) = (Vec::new(), Vec::new());
    let (positional, mut by_name, mut after_default) = (spec.positional_count(), false, false);
    for (place, field) in fields.iter().enumerate() {
        let (kind, keyword) = (types.of(field.schema, field.name), keyword(spec, field.name));
        docstring.extend(field.meaning().map(|meaning| {
            format!("{}: {meaning}", keyword.clone().unwrap_or_else(|| prose(field.name).replace('\n', " ")))
        }));
        let Some(keyword) = keyword else {
            awkward.push(format!("{}: {}", literal(&field.name.into()), field.annotation(&kind)));
            continue;
        };
        if !by_name && (place >= positional || !awkward.is_empty() || (field.is_required && after_default)) {
            by_name = true;
            named.push("*".to_owned());
        }
        after_default |= !field.is_required;
        named.push(match field.is_required {
            true => format!("{keyword}: {kind}"),
            false => format!(
                "{keyword}: {kind} = {}",
                field.schema.get("default").map_or("...".to_owned(), literal)
            ),
        });
    }
    match schema.get("additionalProperties") {
        _ if !awkward.is_empty() => {
            named.push(format!("**more: Unpack[TypedDict[{{{}}}]]", awkward.join(", ")))
        }
        None | Some(Data::Bool(false)) => {}
        Some(more) => named.push(format!("**more: {}", types.of(more, "more"))),
    }
    named.join(", ")
}

/// How a call names a parameter: `from_` for `from`, and `max_results` for `max-results`.
fn keyword(spec: &ToolSpec, name: &str) -> Option<String> {
    if is_name(name) {
        return Some(name.to_owned());
    }
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let keyword = if plain == name { plain + "_" } else { plain };
    let is_meant = spec.parameters().filter(|own| Registry::is_spelling(&keyword, own)).eq([name]);
    (is_meant && is_name(&keyword)).then_some(keyword)
}

fn indent(depth: usize) -> String {
    "    ".repeat(depth)
}
