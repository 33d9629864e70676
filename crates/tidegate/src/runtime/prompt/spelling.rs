//! A schema's words as Python source. They may come from a stranger's server, so none of them can leave
//! the string or comment that it is put in.

use tidegate_capability::{Data, sanitize};

use crate::policy::KEYWORDS;

const LONGEST_DESCRIPTION: usize = 1000;

/// Text that is safe inside a docstring, inside a Markdown code block.
pub(super) fn prose(text: &str) -> String {
    let cut = &text[..text.floor_char_boundary(LONGEST_DESCRIPTION)];
    let clean = sanitize(cut.trim()).replace('\\', "\\\\").replace('"', "'").replace("```", "'''");
    if cut.len() < text.len() { clean + "…" } else { clean }
}

pub(super) fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !KEYWORDS.contains(&name)
}

/// A scalar as Python writes it, on one line, with nothing invisible in it.
pub(super) fn literal(value: &Data) -> String {
    let escaped = |c: char| match c {
        '\'' => "'".to_owned(),
        '"' | '\\' => format!("\\{c}"),
        _ if c == '`' || c.escape_debug().len() > 1 => format!("\\U{:08x}", u32::from(c)),
        _ => c.to_string(),
    };
    match value {
        Data::Null => "None".to_owned(),
        Data::Bool(flag) => if *flag { "True" } else { "False" }.to_owned(),
        Data::Int(whole) => whole.to_string(),
        Data::BigInt(whole) if whole.bits() <= 256 => whole.to_string(),
        Data::Float(real) => format!("{real:?}"),
        Data::Text(text) => format!("\"{}\"", text.chars().map(escaped).collect::<String>()),
        Data::List(items) if items.is_empty() => "[]".to_owned(),
        _ => "...".to_owned(),
    }
}
