//! Text that must not drive a terminal, or a shell.

use std::borrow::Cow;

/// Spells out whatever could move the cursor, change modes or reorder text. Lines and tabs stay.
pub fn inert(text: &str) -> Cow<'_, str> {
    let active = |c: char| {
        (c.is_control() && !matches!(c, '\n' | '\t'))
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(active) {
        return text.into();
    }
    let mut shown = String::new();
    for c in text.replace("\r\n", "\n").chars() {
        if active(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown.into()
}

/// Like [`inert`], for text that must stay within one line.
pub fn one_line(text: &str) -> String {
    inert(text).replace('\n', "\\n")
}

/// `word` as a shell must be given it.
pub fn quoted(word: &str) -> String {
    let plain =
        !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-./=:@+,".contains(c));
    if plain { word.to_owned() } else { format!("'{}'", one_line(word).replace('\'', r"'\''")) }
}
