//! From TOML to a policy. Whatever isn't understood is an error: a skipped rule could be a deny.

mod arguments;
mod budgets;
mod node;
mod rules;
mod sections;

use std::io::Read;
use std::path::Path;

pub(crate) use rules::capability_named;
pub(super) use rules::grant;
use toml::de::DeTable;

use self::node::Node;
use super::rule::Table;
use super::sets::USER;
use super::{Parts, PolicyError};

const VERSION: i64 = 1;
const LARGEST_FILE: usize = 8 << 20;

const KEYS: &[&str] = &[
    "version",
    "labels",
    "sets",
    "allow",
    "ask",
    "deny",
    "source",
    "budget",
    "guard",
    "session",
    "limits",
    "floor",
    "scan",
    "fs",
    "mount",
    "sandbox",
    "network",
    "credentials",
];

pub(super) fn load(path: &Path) -> Result<Parts, PolicyError> {
    let unreadable = |error: std::io::Error| PolicyError::new(format!("can't read the policy: {error}"));
    let mut bytes = Vec::new();
    #[expect(clippy::disallowed_methods, reason = "the operator names this file, and no script is running")]
    let file = std::fs::File::open(path).map_err(unreadable)?;
    file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() > LARGEST_FILE {
        return Err(too_large());
    }
    let text = String::from_utf8(bytes)
        .map_err(|_| PolicyError::new("the policy is not UTF-8 text").with_help("save it as UTF-8"))?;
    let mut parts = parse(&text)?;
    let path = std::path::absolute(path).map_err(unreadable)?;
    for mount in &mut parts.boundary.mounts {
        mount.path = path.parent().unwrap_or(&path).join(&mount.path);
    }
    parts.path = Some(path);
    Ok(parts)
}

pub(super) fn parse(text: &str) -> Result<Parts, PolicyError> {
    if text.len() > LARGEST_FILE {
        return Err(too_large());
    }
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    read(text).map_err(|error| error.quoting(text))
}

fn too_large() -> PolicyError {
    PolicyError::new(format!("a policy may be at most {} MiB", LARGEST_FILE >> 20))
}

fn read(text: &str) -> Result<Parts, PolicyError> {
    let document = DeTable::parse(text).map_err(|error| not_toml(text, &error))?;
    let nodes = node::entries(document.get_ref());
    check_version(&nodes)?;
    let mut parts = Parts { written: vec![text.to_owned()], ..Parts::default() };
    parts.set_mut(USER);
    let mut tables = Vec::new();
    for node in &nodes {
        let table = match node.key {
            "allow" => Table::ALLOW,
            "ask" => Table::ASK,
            "deny" => Table::DENY,
            "source" => Table::Source,
            "budget" => Table::Budget,
            "sets" => {
                arguments::read_sets(*node, &mut parts)?;
                continue;
            }
            key if KEYS.contains(&key) => {
                sections::read(*node, &mut parts)?;
                continue;
            }
            _ => return Err(node.unknown_key("in the policy", KEYS)),
        };
        tables.extend(node.tables()?.into_iter().map(|node| (table, node)));
    }
    sections::validate(&nodes, &parts)?;
    tables.sort_by_key(|(_, node)| node.span().start);
    // Order never matters, so a rule may use a label or a set that a later source introduces.
    for (_, source) in tables.iter().filter(|(table, _)| *table == Table::Source) {
        rules::introduce_labels(*source, &mut parts)?;
        arguments::introduce_set(*source, &mut parts)?;
    }
    let (mut line, mut counted) = (1, 0);
    for (table, node) in tables {
        let start = node.span().start;
        line += text.as_bytes()[counted..start].iter().filter(|byte| **byte == b'\n').count() as u32;
        counted = start;
        for rule in rules::read(table, node, line, &parts)? {
            parts.add(rule);
        }
    }
    Ok(parts)
}

fn not_toml(text: &str, error: &toml::de::Error) -> PolicyError {
    let span = error.span().unwrap_or(0..0);
    let line = text[..text.floor_char_boundary(span.start)].matches('\n').count();
    let line = text.lines().nth(line).unwrap_or("");
    let error = PolicyError::at(span, format!("this is not valid TOML: {}", error.message()));
    // What pasting from a page or a chat leaves behind is hard to see in the excerpt.
    match line.chars().find(|c| !c.is_ascii() && (c.is_whitespace() || "“”‘’\u{200b}".contains(*c))) {
        Some(odd) => {
            error.with_help(format!("this line holds U+{:04X}; use plain spaces and quotes", u32::from(odd)))
        }
        None if line.starts_with("```") => error.with_help("remove the Markdown fence around the policy"),
        None => error,
    }
}

fn check_version(nodes: &[Node<'_>]) -> Result<(), PolicyError> {
    let Some(node) = nodes.iter().find(|node| node.key == "version") else {
        let help = format!("make `version = {VERSION}` its first line");
        return Err(PolicyError::at(0..0, "the policy has no version").with_help(help));
    };
    match node.integer()? {
        VERSION => Ok(()),
        other => Err(node.error(format!("this Tidegate reads policies of version {VERSION}, not {other}"))),
    }
}
