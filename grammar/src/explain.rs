//! Turns "the parser did not expect this token" into advice.

use alloc::{format, string::String};

use lalrpop_util::ParseError;

use crate::{
    ErrorKind, Kind, Span, SyntaxError, Token,
    ast::{BinaryOp, CompareOp},
};

pub(crate) fn explain(
    error: ParseError<u32, Token, SyntaxError>,
    tokens: &[Token],
    source: &str,
) -> SyntaxError {
    let (index, expected) = match error {
        ParseError::User { error } => return error,
        ParseError::UnrecognizedToken { token: (index, ..), expected } => (index as usize, expected),
        ParseError::UnrecognizedEof { expected, .. } => (tokens.len(), expected),
        ParseError::ExtraToken { token: (location, ..) } | ParseError::InvalidToken { location } => {
            (location as usize, Default::default())
        }
    };
    let (before, after) = tokens.split_at(index.min(tokens.len()));
    let is_layout = |token: &Token| matches!(token.kind, Kind::Newline | Kind::Indent | Kind::Dedent);
    let last_written =
        before.iter().rfind(|token| !is_layout(token)).map_or(Span::default(), |token| token.span);
    let at_end = after.iter().all(|token| token.kind == Kind::Dedent);
    let found = after.first().copied().unwrap_or(Token { kind: Kind::Dedent, span: last_written });
    let line = before.rsplit(is_layout).next().unwrap_or_default();
    let next = after.get(1).map(|token| token.kind);
    let fault = Fault { source, line, found, next, expected: &expected };

    let span = if at_end { last_written } else { found.span };
    let error = fault
        .layout(span)
        .or_else(|| fault.outdated())
        .or_else(|| fault.foreign())
        .unwrap_or_else(|| fault.slip());
    if at_end { error.of_kind(ErrorKind::Unfinished) } else { error }
}

struct Fault<'a> {
    source: &'a str,
    /// The tokens of the logical line before `found`.
    line: &'a [Token],
    found: Token,
    next: Option<Kind>,
    expected: &'a [String],
}

impl Fault<'_> {
    fn expects(&self, terminal: &str) -> bool {
        self.expected.iter().any(|name| name.trim_matches('"') == terminal)
    }

    fn previous(&self) -> Option<Kind> {
        self.line.last().map(|token| token.kind)
    }

    fn first_word(&self) -> &str {
        self.line.first().unwrap_or(&self.found).span.text(self.source)
    }

    /// Whether nothing stands between the previous token and this one.
    fn touches_previous(&self) -> bool {
        self.line.last().is_some_and(|token| token.span.end == self.found.span.start)
    }

    fn error(&self, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(self.found.span, message)
    }

    fn layout(&self, span: Span) -> Option<SyntaxError> {
        let indentation = |message| SyntaxError::new(span, message).of_kind(ErrorKind::Indentation);
        if self.expects("indent") {
            Some(indentation("expected an indented block").help("write `pass` for an empty one"))
        } else if self.found.kind == Kind::Indent {
            Some(indentation("unexpected indent"))
        } else if self.line.is_empty() && self.expects("case") {
            Some(SyntaxError::new(span, "expected 'case'").help("write `case _:` for the default"))
        } else {
            (self.found.kind == Kind::Dedent).then(|| SyntaxError::new(span, "the statement is not finished"))
        }
    }

    /// Python 2, and numbers with a suffix.
    fn outdated(&self) -> Option<SyntaxError> {
        let (message, help) = match (self.previous()?, self.found.kind) {
            (Kind::Int | Kind::Float, Kind::Name) if self.touches_previous() => {
                ("invalid decimal literal", "a name can't start with a digit, and a number takes no suffix")
            }
            (_, Kind::Comma) if self.first_word() == "except" => {
                ("multiple exception types must be parenthesized", "write `except (A, B) as error:`")
            }
            (Kind::Name, _) if self.line.len() == 1 && self.first_word() == "print" => {
                ("Missing parentheses in call to 'print'", "write print(...)")
            }
            _ => return None,
        };
        Some(self.error(message).help(help))
    }

    /// Habits from other languages.
    fn foreign(&self) -> Option<SyntaxError> {
        let help = match (self.previous(), self.found.kind) {
            (Some(Kind::Else), Kind::If) => "write `elif`",
            (Some(Kind::Operator(BinaryOp::And)), Kind::Operator(BinaryOp::And)) => "write `and` for &&",
            (Some(Kind::Operator(BinaryOp::Or)), Kind::Operator(BinaryOp::Or)) => "write `or` for ||",
            (Some(Kind::Operator(BinaryOp::Add)), Kind::Newline) if self.ends_with("++") => "write `x += 1`",
            (Some(Kind::Compare(CompareOp::Eq | CompareOp::Ne)), Kind::Equals) => "compare with == or !=",
            (Some(Kind::Compare(CompareOp::Lt)), Kind::Compare(CompareOp::Gt)) => "write != for <>",
            (Some(Kind::Equals), Kind::Compare(CompareOp::Gt)) => "write a function as `lambda x: ...`",
            (None, Kind::Bang | Kind::Operator(BinaryOp::Mod)) => {
                "this is not a shell or a notebook: send only Python"
            }
            (_, Kind::Bang) => "write `not`",
            (None, Kind::Operator(BinaryOp::FloorDiv | BinaryOp::Div)) => "a comment starts with #",
            (Some(Kind::Name), _) if self.line.len() == 1 => match self.first_word() {
                "const" | "let" | "var" => "this is Python: write `name = value`",
                "function" | "func" | "fn" => "this is Python: write `def name(...):`",
                "throw" => "this is Python: write `raise`",
                "match" => "a `match` line ends with ':'",
                _ => return None,
            },
            _ => return None,
        };
        Some(self.error("invalid syntax").help(help))
    }

    fn ends_with(&self, text: &str) -> bool {
        self.source[..self.found.span.start as usize].trim_end().ends_with(text)
    }

    /// Something missing or misplaced.
    fn slip(&self) -> SyntaxError {
        let text = self.found.span.text(self.source);
        let is_keyword = self.found.kind != Kind::Name
            && !text.is_empty()
            && text.bytes().all(|b| b.is_ascii_alphabetic());
        let in_brackets = [")", "]", "}"].iter().any(|bracket| self.expects(bracket));
        let is_header =
            matches!(self.first_word(), "if" | "elif" | "else" | "while" | "for" | "with" | "try")
                || matches!(self.first_word(), "except" | "finally" | "def" | "class" | "async" | "case");
        match self.found.kind {
            _ if is_keyword
                && self.next == Some(Kind::Equals)
                && matches!(self.previous(), Some(Kind::OpenParen | Kind::Comma)) =>
            {
                self.error(format!("'{text}' is a keyword, and can't name an argument"))
                    .help(format!("pass it as **{{\"{text}\": value}}"))
            }
            _ if is_keyword && (self.next == Some(Kind::Equals) || self.previous() == Some(Kind::Dot)) => {
                self.error(format!("'{text}' is a keyword, and can't be a name")).help("choose another name")
            }
            Kind::FieldFormat(_) if self.previous() == Some(Kind::FieldStart) => self
                .error("f-string: empty expression not allowed")
                .help("write {{ and }} for literal braces"),
            Kind::Equals if is_header || in_brackets => {
                self.error("invalid syntax").help("compare with ==, not =")
            }
            _ if self.expects("else") && !self.line.is_empty() => {
                self.error("expected 'else' after 'if' expression")
            }
            Kind::Newline | Kind::OpenBrace if is_header && self.expects(":") => self.error("expected ':'"),
            Kind::Name | Kind::Int | Kind::Float | Kind::String | Kind::FStringStart | Kind::OpenBrace
                if in_brackets && self.expects(",") =>
            {
                self.error("invalid syntax").help("perhaps a comma is missing before this")
            }
            Kind::Newline => {
                self.error("invalid syntax").help("the line ends too early; parentheses let it go on")
            }
            _ => self.error("invalid syntax"),
        }
    }
}
