//! Decides where one entry ends and the next begins.

use tidegate::internal::is_unfinished;

use super::indentation;

const OPENERS: &[&str] = &["if", "for", "while", "try", "with", "def", "class", "async"];
const FOLLOWERS: &[&str] = &["else", "elif", "except", "finally"];

/// The lines of the entry that is being read.
#[derive(Default)]
pub struct Entries {
    text: String,
    /// A block could always go on, so only a blank or unindented line can end it.
    in_block: bool,
    /// Whether the lines bring their own indentation, as those of a paste without brackets do.
    indents_itself: bool,
}

impl Entries {
    pub fn pending(&self) -> usize {
        self.text.len()
    }

    /// What the editor should put at the start of the next line.
    pub fn indentation(&self) -> String {
        if self.indents_itself { String::new() } else { indentation::after(&self.text) }
    }

    /// Takes a typed line, or several pasted or recalled at once. A blank line ends a block.
    pub fn typed(&mut self, input: &str) -> Option<String> {
        let offered = self.indentation();
        let input = match input.strip_prefix(&offered).filter(|_| !offered.is_empty()) {
            Some(own) if own.trim().is_empty() => "",
            // No line of a block belongs deeper than was offered, so this is all the indentation that was meant.
            Some(own) if own.starts_with([' ', '\t']) => {
                self.indents_itself = true;
                own
            }
            _ => input,
        };
        let whole = self.text.is_empty() && input.contains('\n');
        let blank = input.trim().is_empty();
        self.push(input);
        // A second blank line is the way out of a block that can't be completed.
        let given_up = blank
            && self.text.ends_with("\n\n\n")
            && !self.text.contains("\"\"\"")
            && !self.text.contains("'''");
        let may_end = whole || blank || !self.in_block;
        if given_up || (may_end && self.is_complete()) { self.finish() } else { None }
    }

    /// Takes a line of a file. A block may hold blank lines, and ends where the next statement starts.
    pub fn piped(&mut self, line: &str) -> Vec<String> {
        let line = line.trim_start_matches('\u{feff}').trim_end_matches(['\n', '\r']);
        let may_end_entry = line.starts_with(|c: char| !c.is_whitespace() && c != '#');
        let mut ready = Vec::new();
        if self.in_block && may_end_entry && !FOLLOWERS.contains(&first_word(line)) && self.is_complete() {
            ready.extend(self.finish());
        }
        // Parsing after every line of a long literal would take quadratic time.
        let closes = self.text.is_empty() || !line.trim_end().ends_with(',');
        self.push(line);
        if !self.in_block && closes && self.is_complete() {
            ready.extend(self.finish());
        }
        ready
    }

    /// Gives whatever has been read, unless that is nothing.
    pub fn finish(&mut self) -> Option<String> {
        let Self { text, .. } = std::mem::take(self);
        Some(text.trim_end().to_owned()).filter(|text| text.lines().any(is_code))
    }

    fn push(&mut self, line: &str) {
        if self.text.is_empty() {
            let code = line.split('#').next().unwrap_or(line).trim_end();
            let is_match = first_word(line) == "match" && code.ends_with(':');
            self.in_block = OPENERS.contains(&first_word(line)) || line.starts_with('@') || is_match;
        }
        self.text.push_str(line);
        self.text.push('\n');
    }

    fn is_complete(&self) -> bool {
        self.text.trim_start().starts_with(':') || !is_unfinished(&self.text)
    }
}

pub fn first_word(line: &str) -> &str {
    line.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or("")
}

fn is_code(line: &str) -> bool {
    line.trim_start().starts_with(|c| c != '#')
}
