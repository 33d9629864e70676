//! Text from a script, made safe to put before a person.

use std::fmt::{self, Write};

/// Shows text on one line, with each control, bidirectional or invisible character spelt out.
pub(crate) struct Printable<T>(pub(crate) T);

impl<T: fmt::Display> fmt::Display for Printable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for character in self.0.to_string().chars() {
            if is_visible(character) {
                f.write_char(character)?;
            } else {
                write!(f, "{}", character.escape_default())?;
            }
        }
        Ok(())
    }
}

/// Whether a person would see `character`, and it would leave its neighbours as they are.
pub fn is_visible(character: char) -> bool {
    match character {
        '"' | '\'' | '\\' => true,
        // The Hangul fillers count as letters, and draw nothing.
        '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' => false,
        _ => character.is_alphabetic() || character.escape_debug().len() == 1,
    }
}
