//! Characters that a reader does not see, and a terminal or a model may obey.

use alloc::string::String;
use core::{iter::Peekable, str::Chars};

/// `text` without terminal escapes and invisible characters. Newlines and tabs stay.
pub(super) fn strip(text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\x1b' => skip_escape(&mut chars),
            '\u{9b}' => skip_sequence(&mut chars, ' '..='?'),
            '\u{2028}' | '\u{2029}' => clean.push('\n'),
            _ if is_hidden(c) => {}
            _ => clean.push(c),
        }
    }
    clean
}

fn skip_escape(chars: &mut Peekable<Chars<'_>>) {
    if chars.next_if_eq(&'[').is_some() {
        skip_sequence(chars, ' '..='?');
    } else if chars.next_if(|c| matches!(c, ']' | 'P' | 'X' | '^' | '_')).is_some() {
        // A string, such as a window title. Its terminator is stripped in its turn.
        while chars.next_if(|c| !c.is_control()).is_some() {}
    } else {
        skip_sequence(chars, ' '..='/');
    }
}

fn skip_sequence(chars: &mut Peekable<Chars<'_>>, parameters: core::ops::RangeInclusive<char>) {
    while chars.next_if(|c| parameters.contains(c)).is_some() {}
    chars.next_if(char::is_ascii_graphic);
}

/// Control characters, and those that Unicode says to draw as nothing.
fn is_hidden(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}')
        || matches!(c, '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}')
        || matches!(c, '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}')
        || matches!(c, '\u{e0000}'..='\u{e0fff}')
}
