//! Why a text is not a script.

use alloc::{boxed::Box, string::String};

use crate::Span;

/// A fault in the source, with its place and, where we can tell, what to write instead.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub kind: ErrorKind,
    pub message: Box<str>,
    pub help: Option<Box<str>>,
    pub span: Span,
}

/// The sort of a [`SyntaxError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Syntax,
    Indentation,
    /// The text stops in the middle of a statement, so more lines could complete it.
    Unfinished,
    /// Brackets or blocks nest too deeply.
    TooDeep,
    /// There are too many tokens.
    TooLong,
}

impl SyntaxError {
    #[cold]
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Syntax, message: message.into().into(), help: None, span }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into().into()), ..self }
    }

    pub(crate) fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }
}

pub(crate) type Result<T> = core::result::Result<T, SyntaxError>;
