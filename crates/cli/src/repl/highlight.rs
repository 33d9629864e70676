//! Colours a line as it is typed. The real lexer won't do: most of what it would be given is unfinished.

use crate::terminal::Style;

pub const KEYWORDS: &[&str] = &[
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue", "def",
    "del", "elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is",
    "lambda", "nonlocal", "not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
];

pub fn highlight(line: &str) -> String {
    let (mut coloured, mut rest) = (String::new(), line);
    while let Some(first) = rest.chars().next() {
        let until = |ends: fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
        let word = until(|c| !c.is_alphanumeric() && c != '_');
        let (length, style) = match first {
            ':' if rest.len() == line.len() => (until(char::is_whitespace), Some(Style::Cyan)),
            '#' => (until(|c| c == '\n'), Some(Style::Dim)),
            '"' | '\'' => (string_length(rest, first), Some(Style::Green)),
            '0'..='9' => (word, Some(Style::Magenta)),
            _ if word > 0 => (word, KEYWORDS.contains(&&rest[..word]).then_some(Style::Blue)),
            _ => (first.len_utf8(), None),
        };
        let (token, after) = rest.split_at(length);
        coloured += &style.map_or_else(|| token.to_owned(), |style| style.paint(token, true));
        rest = after;
    }
    coloured
}

fn string_length(text: &str, quote: char) -> usize {
    let mut chars = text.char_indices().skip(1);
    while let Some((at, c)) = chars.next() {
        if c == quote {
            return at + 1;
        } else if c == '\\' {
            chars.next();
        }
    }
    text.len()
}
