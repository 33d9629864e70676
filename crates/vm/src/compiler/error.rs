//! Why a script did not compile.

use alloc::{
    boxed::Box,
    format,
    string::{String, ToString},
};
use core::{fmt, ops::Range};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use tidegate_capability::Limit;
use tidegate_grammar::{ErrorKind, Span, SyntaxError};

/// How much of a long line is kept on each side of a fault, in bytes.
const CONTEXT: usize = 200;
/// The longest message, in bytes. One may quote a name, and a name may be as long as the source.
const MAX_MESSAGE: usize = 1000;

/// A fault that was found before the script ran. It displays with its source line and a caret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileError(Box<Details>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Details {
    type_name: &'static str,
    message: String,
    help: Option<String>,
    limit: Option<Limit>,
    unfinished: bool,
    span: Span,
    line: u32,
    column: u32,
    /// The source line, and the place of the fault in it.
    excerpt: Option<(String, Range<usize>)>,
}

impl CompileError {
    /// The name of the exception class that Python would raise.
    pub fn type_name(&self) -> &'static str {
        self.0.type_name
    }

    /// What is wrong and what to write instead, on one line.
    pub fn message(&self) -> String {
        match &self.0.help {
            Some(help) => format!("{}; {help}", self.0.message),
            None => self.0.message.clone(),
        }
    }

    /// Counted from one.
    pub fn line(&self) -> u32 {
        self.0.line
    }

    /// In characters, counted from one.
    pub fn column(&self) -> u32 {
        self.0.column
    }

    /// The limit that the source is past, if that is the fault.
    pub fn limit(&self) -> Option<Limit> {
        self.0.limit
    }

    /// Whether more lines could mend it.
    pub fn is_unfinished(&self) -> bool {
        self.0.unfinished
    }

    #[cold]
    pub(crate) fn new(type_name: &'static str, span: Span, message: impl Into<String>) -> Self {
        let mut message = message.into();
        message.truncate(message.floor_char_boundary(MAX_MESSAGE));
        Self(Box::new(Details { type_name, message, span, line: 1, column: 1, ..Details::default() }))
    }

    pub(crate) fn syntax(span: Span, message: impl Into<String>) -> Self {
        Self::new("SyntaxError", span, message)
    }

    pub(crate) fn past(limit: Limit, span: Span, message: impl Into<String>) -> Self {
        let mut error = Self::syntax(span, message);
        error.0.limit = Some(limit);
        error
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Copies from `source` what displaying needs.
    pub(crate) fn locate(mut self, source: &str) -> Self {
        let Some((before, after)) = source.split_at_checked(self.0.span.start as usize) else { return self };
        let left = before.rsplit('\n').next().unwrap_or_default();
        let right = after.split('\n').next().unwrap_or_default();
        self.0.line = before.matches('\n').count() as u32 + 1;
        self.0.column = left.chars().count() as u32 + 1;
        let left = &left[left.ceil_char_boundary(left.len().saturating_sub(CONTEXT))..];
        let right = &right[..right.floor_char_boundary(CONTEXT)];
        let length = right.floor_char_boundary(self.0.span.range().len());
        self.0.excerpt = Some((format!("{left}{right}"), left.len()..left.len() + length));
        self
    }
}

impl From<SyntaxError> for CompileError {
    fn from(error: SyntaxError) -> Self {
        let type_name = if error.kind == ErrorKind::Indentation { "IndentationError" } else { "SyntaxError" };
        let limit = match error.kind {
            ErrorKind::TooDeep => Some(Limit::SourceNesting),
            ErrorKind::TooLong => Some(Limit::SourceSize),
            _ => None,
        };
        let message = match limit {
            Some(limit) => format!("the {} limit was exceeded: {error}", limit.name()),
            None => error.to_string(),
        };
        let mut converted = Self::new(type_name, error.span, message);
        converted.0.help = error.help.map(String::from);
        converted.0.unfinished = error.kind == ErrorKind::Unfinished;
        converted.0.limit = limit;
        converted
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let details = &*self.0;
        let snippet = details.excerpt.as_ref().map(|(line, place)| {
            Snippet::source(line)
                .line_start(details.line as usize)
                .annotation(AnnotationKind::Primary.span(place.clone()))
        });
        let report = Level::ERROR
            .with_name(details.type_name)
            .primary_title(&details.message)
            .elements(snippet)
            .elements(details.help.as_ref().map(|help| Level::HELP.message(help)));
        f.write_str(&Renderer::plain().render(&[report]))
    }
}

impl core::error::Error for CompileError {}
