//! HTML, which can hide text from a person or make a browser fetch something.

use alloc::string::String;

/// `text` without comments and tags, and without the contents of scripts and styles.
pub(super) fn strip(text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('<') {
        clean.push_str(before);
        rest = after_markup(after).unwrap_or_else(|| {
            clean.push('<');
            after
        });
    }
    clean + rest
}

/// What follows the comment or tag that `text`, just after a `<`, is the inside of.
fn after_markup(text: &str) -> Option<&str> {
    if let Some(comment) = text.strip_prefix("!--") {
        return Some(comment.split_once("-->").map_or("", |(_, rest)| rest));
    }
    let end = text.find(['<', '>'])?;
    let (tag, rest) = (&text[..end], text[end..].strip_prefix('>')?);
    let name = tag.strip_prefix('/').unwrap_or(tag).split(|c: char| c.is_whitespace() || c == '/').next()?;
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | ':'))
        && !name.ends_with(':');
    if !is_name && !tag.starts_with(['!', '?']) {
        return None;
    }
    let holds_code = ["script", "style"].iter().any(|element| name.eq_ignore_ascii_case(element));
    if !holds_code || tag.starts_with('/') {
        return Some(rest);
    }
    let closes =
        |at: &usize| rest.get(at + 2..at + 2 + name.len()).is_some_and(|own| own.eq_ignore_ascii_case(name));
    Some(rest.match_indices("</").map(|(at, _)| at).find(closes).map_or("", |at| &rest[at..]))
}

/// Escapes each `<` that could still open a tag, and each `&` that could spell `@`, `#` or part of a link.
pub(super) fn escape_leftovers(text: &str) -> String {
    const ENTITIES: [&str; 7] = ["#", "commat;", "num;", "colon;", "sol;", "bsol;", "period;"];

    let mut clean = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let after = || &text[at + 1..];
        match c {
            '<' if after().starts_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c))
                && !is_address(after()) =>
            {
                clean.push_str("&lt;");
            }
            '&' if ENTITIES.iter().any(|entity| after().starts_with(entity)) => clean.push_str("&amp;"),
            _ => clean.push(c),
        }
    }
    clean
}

/// Whether `text` starts with a mail address and `>`, as in `Ada <ada@example.com>`.
fn is_address(text: &str) -> bool {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !"@.+-_".contains(c)).unwrap_or(text.len());
    text[..end].contains('@') && text[end..].starts_with('>')
}
