//! Why a policy was refused, and where.

use std::fmt;
use std::ops::Range;
use std::path::Path;

/// The columns of a long line that are shown on each side of the fault.
const CONTEXT: usize = 60;

/// A policy that can't be enforced as written. It displays the line, and what to write instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PolicyError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    help: Option<String>,
    file: Option<String>,
    span: Option<Range<usize>>,
    excerpt: Option<Excerpt>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Excerpt {
    line: u32,
    text: String,
    underline: Range<usize>,
}

impl PolicyError {
    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to write instead, where that is known.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The line of the policy's text, from 1.
    pub fn line(&self) -> Option<u32> {
        self.0.excerpt.as_ref().map(|excerpt| excerpt.line)
    }

    pub(crate) fn new(message: impl Into<String>) -> Self {
        let message = printable(&message.into());
        Self(Box::new(Details { message, help: None, file: None, span: None, excerpt: None }))
    }

    pub(super) fn at(span: Range<usize>, message: impl Into<String>) -> Self {
        Self::new(message).spanning(span)
    }

    pub(super) fn spanning(mut self, span: Range<usize>) -> Self {
        self.0.span = Some(span);
        self
    }

    pub(super) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(printable(&help.into()));
        self
    }

    /// Offers the nearest of `known` to `written`, or else all of them.
    pub(super) fn suggesting(self, written: &str, known: &[&str]) -> Self {
        match nearest(written, known.iter().copied()) {
            Some(name) => self.with_help(format!("did you mean `{name}`?")),
            None => self.with_help(format!("choose from `{}`", known.join("`, `"))),
        }
    }

    pub(super) fn in_file(mut self, path: &Path) -> Self {
        self.0.file = Some(printable(&path.to_string_lossy()));
        self
    }

    /// Turns the span into a line of `text`.
    pub(super) fn quoting(mut self, text: &str) -> Self {
        let Some(span) = self.0.span.take() else { return self };
        let (before, after) = text.split_at(text.floor_char_boundary(span.start));
        let head = before.rsplit('\n').next().unwrap_or("");
        let tail = after.lines().next().unwrap_or("");
        let head: Vec<char> = head.chars().rev().take(CONTEXT).collect();
        let width = tail.char_indices().take_while(|(at, _)| *at < span.len()).count().clamp(1, CONTEXT);
        self.0.excerpt = Some(Excerpt {
            line: before.matches('\n').count() as u32 + 1,
            text: printable(
                &head.iter().rev().copied().chain(tail.chars().take(2 * CONTEXT)).collect::<String>(),
            ),
            underline: head.len()..head.len() + width,
        });
        self
    }
}

impl fmt::Display for PolicyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, help, file, excerpt, .. } = &*self.0;
        match (file, excerpt) {
            (Some(file), Some(excerpt)) => write!(f, "{file}, line {}: ", excerpt.line)?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(excerpt)) => write!(f, "line {}: ", excerpt.line)?,
            (None, None) => {}
        }
        f.write_str(message)?;
        if let Some(Excerpt { text, underline, .. }) = excerpt {
            write!(f, "\n    {text}\n    {}{}", " ".repeat(underline.start), "^".repeat(underline.len()))?;
        }
        help.iter().try_for_each(|help| write!(f, "\nhelp: {help}"))
    }
}

impl std::error::Error for PolicyError {}

/// One character for each, so that an underline stays in place.
pub(super) fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// The known name that `written` is most likely a slip for.
pub(crate) fn nearest<'a>(written: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let written: String = written.chars().take(64).flat_map(char::to_lowercase).collect();
    known
        .map(|name| (strsim::osa_distance(&written, &name.to_lowercase()), name))
        .filter(|(distance, name)| *distance <= (name.len() / 3).max(1))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, name)| name)
}
