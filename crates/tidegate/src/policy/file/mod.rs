//! From TOML to a policy. Whatever isn't understood is an error: a skipped rule could be a deny.

mod arguments;
mod budgets;
mod document;
mod node;
mod rules;
mod sections;
mod stated;

pub(super) use document::Document;
pub(crate) use rules::capability_named;
pub(super) use rules::grant;
use toml::de::DeTable;

use self::node::Node;
use self::stated::Stated;
use super::rule::{Place, Table};
use super::sets::USER;
use super::{Parts, PolicyError};

const VERSION: i64 = 1;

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

/// A file's rules, in the order in which they were written.
type Tables<'a> = Vec<(Table, Node<'a>)>;

/// Reads one file, or several as one policy.
pub(super) fn read(documents: &[Document]) -> Result<Parts, PolicyError> {
    let mut trees = Vec::new();
    for document in documents {
        let text = &document.file.text;
        trees.push(document.blaming(|| DeTable::parse(text).map_err(|error| not_toml(text, &error)))?);
    }
    let files = documents.iter().map(|document| document.file.clone()).collect();
    let paths = documents.iter().filter_map(|document| document.absolute.clone()).collect();
    let (mut parts, mut stated, mut rules) =
        (Parts { paths, ..Parts::default() }, Stated::default(), Vec::new());
    parts.text.files = files;
    parts.set_mut(USER);
    for (document, tree) in documents.iter().zip(&trees) {
        stated.file = document.file.name.clone().unwrap_or_default();
        let (nodes, earlier_mounts) = (node::entries(tree.get_ref()), parts.boundary.mounts.len());
        rules.push(document.blaming(|| read_settings(&nodes, &mut parts, &mut stated))?);
        if let Some(folder) = document.absolute.as_deref().and_then(std::path::Path::parent) {
            let mounts = parts.boundary.mounts.iter_mut().skip(earlier_mounts);
            mounts.for_each(|mount| mount.path = folder.join(&mount.path));
        }
    }
    // Order never matters, so a rule may use a label or a set that a later source introduces.
    for (document, tables) in documents.iter().zip(&rules) {
        for (_, source) in tables.iter().filter(|(table, _)| *table == Table::Source) {
            document.blaming(|| rules::introduce_labels(*source, &mut parts))?;
            document.blaming(|| arguments::introduce_set(*source, &mut parts))?;
        }
    }
    for (file, (document, tables)) in documents.iter().zip(rules).enumerate() {
        let (mut line, mut counted) = (1, 0);
        for (table, node) in tables {
            let passed = &document.file.text.as_bytes()[counted..node.span().start];
            line += passed.iter().filter(|byte| **byte == b'\n').count() as u32;
            counted = node.span().start;
            for rule in document.blaming(|| rules::read(table, node, Place { file, line }, &parts))? {
                parts.add(rule);
            }
        }
    }
    Ok(parts)
}

/// Reads all but the rules, which it gives back.
fn read_settings<'a>(
    nodes: &[Node<'a>],
    parts: &mut Parts,
    stated: &mut Stated,
) -> Result<Tables<'a>, PolicyError> {
    check_version(nodes)?;
    let mut tables = Vec::new();
    for node in nodes {
        let table = match node.key {
            "allow" => Table::ALLOW,
            "ask" => Table::ASK,
            "deny" => Table::DENY,
            "source" => Table::Source,
            "budget" => Table::Budget,
            "sets" => {
                arguments::read_sets(*node, parts, stated)?;
                continue;
            }
            key if KEYS.contains(&key) => {
                sections::read(*node, parts, stated)?;
                continue;
            }
            _ => return Err(node.unknown_key("in the policy", KEYS)),
        };
        tables.extend(node.tables()?.into_iter().map(|node| (table, node)));
    }
    sections::validate(nodes, parts)?;
    tables.sort_by_key(|(_, node)| node.span().start);
    Ok(tables)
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
