//! Places in source text, and undoing what editors and chat windows do to it.

use alloc::{borrow::Cow, string::String, vec::Vec};
use core::ops::Range;

/// A range of bytes in the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The lexer refuses a source whose offsets would not fit.
    pub(crate) fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The part of `source` that the span covers.
    pub fn text(self, source: &str) -> &str {
        source.get(self.range()).unwrap_or_default()
    }
}

/// Removes a byte order mark, carriage returns, a Markdown fence and a common indent.
///
/// Every line keeps its number.
pub fn clean(source: &str) -> Cow<'_, str> {
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    let tidy = !source.contains('\r')
        && first_code_line(source.lines())
            .is_none_or(|line| margin(line).is_empty() && fence(line).is_none());
    if tidy {
        return Cow::Borrowed(source);
    }
    let source = source.replace("\r\n", "\n").replace('\r', "\n");
    let mut lines: Vec<&str> = source.split('\n').collect();
    remove_fence(&mut lines);
    let margin = first_code_line(lines.iter().copied()).map_or("", margin);
    let mut cleaned = String::with_capacity(source.len());
    for line in lines {
        cleaned.push_str(line.strip_prefix(margin).unwrap_or(line));
        cleaned.push('\n');
    }
    cleaned.pop();
    Cow::Owned(cleaned)
}

fn first_code_line<'a>(mut lines: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    lines.find(|line| !matches!(line.trim_ascii_start().bytes().next(), None | Some(b'#')))
}

fn margin(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The run of backticks or tildes with which a line opens a fenced block.
fn fence(line: &str) -> Option<&str> {
    let line = line.trim_ascii();
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let language = line.trim_start_matches(mark);
    let run = &line[..line.len() - language.len()];
    let is_name = language.trim_ascii().bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    (run.len() >= 3 && is_name).then_some(run)
}

fn remove_fence(lines: &mut [&str]) {
    let mut written = lines.iter_mut().filter(|line| !line.trim_ascii().is_empty());
    let Some(first) = written.next() else { return };
    let Some(run) = fence(first) else { return };
    *first = "";
    if let Some(last) = written.next_back().filter(|last| last.trim_ascii() == run) {
        *last = "";
    }
}
