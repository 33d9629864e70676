//! Indents the next line of a block.

use rustyline::{Cmd, ConditionalEventHandler, Event, EventContext, Movement, RepeatCount};

pub const STEP: &str = "    ";

/// Nothing follows one of these in its block.
const LAST_WORDS: &[&str] = &["break", "continue", "pass", "raise", "return"];

/// What the line after `text` should start with. Inside a string or brackets, that is nothing.
pub fn after(text: &str) -> String {
    let Some(statement) = last_statement(text) else { return String::new() };
    let code = statement.trim_start();
    let own = &statement[..statement.len() - code.len()];
    if code.trim_end().ends_with(':') {
        format!("{own}{STEP}")
    } else if LAST_WORDS.contains(&super::entries::first_word(code)) {
        own.strip_suffix(STEP).unwrap_or(own).to_owned()
    } else {
        own.to_owned()
    }
}

/// The last statement of `text`, without its comments and strings, if it is complete.
fn last_statement(text: &str) -> Option<String> {
    let (mut last, mut current, mut depth, mut rest) = (None, String::new(), 0_usize, text);
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match first {
            '#' => length = rest.find('\n').unwrap_or(rest.len()),
            '"' | '\'' => {
                length = string_length(rest)?;
                current.push(first);
            }
            '\\' if rest.starts_with("\\\n") => length = 2,
            '\n' if depth == 0 => {
                last = Some(std::mem::take(&mut current)).filter(|line| !line.trim().is_empty()).or(last)
            }
            _ => {
                depth =
                    (depth + usize::from("([{".contains(first))).saturating_sub(")]}".contains(first).into());
                current.push(first);
            }
        }
        rest = &rest[length..];
    }
    last.filter(|_| current.is_empty())
}

/// The length of the string with which `text` starts, if it is closed.
fn string_length(text: &str) -> Option<usize> {
    let quote = &text[..if text.starts_with("\"\"\"") || text.starts_with("'''") { 3 } else { 1 }];
    let mut chars = text.char_indices().skip(quote.len());
    loop {
        match chars.next()? {
            (_, '\\') => drop(chars.next()),
            (at, _) if text[at..].starts_with(quote) => return Some(at + quote.len()),
            _ => {}
        }
    }
}

/// Backspace, which in a line's indentation goes back a whole step.
pub struct Dedent;

impl ConditionalEventHandler for Dedent {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, context: &EventContext<'_>) -> Option<Cmd> {
        let (before, after) = context.line().split_at(context.pos());
        let before = before.rsplit('\n').next()?;
        let is_on_a_step =
            before.ends_with(STEP) && before.trim().is_empty() && before.len().is_multiple_of(STEP.len());
        // In the middle of a recalled block, rustyline would move the lines below as well.
        (is_on_a_step && !after.contains('\n')).then_some(Cmd::Dedent(Movement::WholeLine))
    }
}
