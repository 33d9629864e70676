//! Source text to tokens. Logos finds the words; `layout` adds lines and blocks, and `strings` reads quotes.

mod layout;
mod strings;
mod token;

use alloc::{format, vec::Vec};

use logos::Logos;
pub use token::{Kind, Token};

use crate::{ErrorKind, Span, SyntaxError, ast::CompareOp, error::Result};

/// The most tokens in one script. It bounds the time and memory of compiling, whatever the size of the source.
pub const MAX_TOKENS: usize = 400_000;

/// Splits a script into tokens. The last statement always ends in a newline, and every block is closed.
pub fn tokenize(source: &str, max_nesting: usize) -> Result<Vec<Token>> {
    let mut lexer = Lexer {
        source,
        words: Kind::lexer(source),
        tokens: Vec::with_capacity((source.len() / 4).clamp(8, 4096)),
        open: Vec::new(),
        blocks: Vec::new(),
        line_start: 0,
        max_nesting,
    };
    if u32::try_from(source.len()).is_err() {
        return Err(too_long(Span::default()));
    }
    lexer.run()?;
    Ok(lexer.tokens)
}

struct Lexer<'a> {
    source: &'a str,
    words: logos::Lexer<'a, Kind>,
    tokens: Vec<Token>,
    /// The brackets and replacement fields that are not yet closed.
    open: Vec<Token>,
    blocks: Vec<layout::Level>,
    /// The index of the first token of the logical line.
    line_start: usize,
    max_nesting: usize,
}

impl Lexer<'_> {
    fn run(&mut self) -> Result<()> {
        self.start_line()?;
        while let Some(token) = self.next_word()? {
            if token.kind != Kind::Newline {
                self.accept(token)?;
            } else if self.open.is_empty() {
                self.end_line(token.span)?;
                self.start_line()?;
            }
        }
        if let Some(bracket) = self.open.last() {
            let message = format!("'{}' was never closed", bracket.span.text(self.source));
            return Err(SyntaxError::new(bracket.span, message).of_kind(ErrorKind::Unfinished));
        }
        self.end_source()
    }

    /// The next token that is not a comment or a continuation.
    fn next_word(&mut self) -> Result<Option<Token>> {
        while let Some(word) = self.words.next() {
            let start = self.words.span().start;
            let continues_name = !self.words.remainder().as_bytes().first().is_none_or(u8::is_ascii)
                && self.words.slice().starts_with(unicode_ident::is_xid_continue)
                && !matches!(word, Ok(Kind::String | Kind::Int | Kind::Float));
            let kind = match word {
                Ok(Kind::Comment) => {
                    self.skip_while(|next| next != '\n');
                    continue;
                }
                Ok(Kind::Continuation) => continue,
                Ok(kind) if !continues_name => kind,
                _ => self.unicode_name(start)?,
            };
            return Ok(Some(Token { kind, span: self.span_from(start) }));
        }
        Ok(None)
    }

    #[cold]
    fn unicode_name(&mut self, start: usize) -> Result<Kind> {
        let first = self.source[start..].chars().next().unwrap_or_default();
        if first != '_' && !unicode_ident::is_xid_start(first) {
            return Err(stray(first, Span::new(start, start + first.len_utf8())));
        }
        self.skip_while(unicode_ident::is_xid_continue);
        Ok(Kind::Name)
    }

    fn accept(&mut self, token: Token) -> Result<()> {
        let last = self.tokens.last().map(|last| last.kind);
        match token.kind {
            Kind::String => return self.string(token.span),
            Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace => self.open_bracket(token)?,
            Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace => self.close_bracket(token)?,
            Kind::Not if last == Some(Kind::Compare(CompareOp::Is)) => {
                return self.merge(CompareOp::IsNot, token);
            }
            Kind::In if last == Some(Kind::Not) => return self.merge(CompareOp::NotIn, token),
            _ => {}
        }
        self.push(token.kind, token.span)
    }

    fn merge(&mut self, op: CompareOp, second: Token) -> Result<()> {
        let first = self.tokens.pop().unwrap_or(second);
        self.push(Kind::Compare(op), first.span.to(second.span))
    }

    fn open_bracket(&mut self, token: Token) -> Result<()> {
        if self.open.len() >= self.max_nesting {
            let message = format!("brackets nest more than {} deep", self.max_nesting);
            let error = SyntaxError::new(token.span, message).help("give the inner parts names of their own");
            return Err(error.of_kind(ErrorKind::TooDeep));
        }
        self.open.push(token);
        Ok(())
    }

    fn close_bracket(&mut self, token: Token) -> Result<()> {
        let closing = token.span.text(self.source);
        let Some(opener) = self.open.pop() else {
            return Err(SyntaxError::new(token.span, format!("unmatched '{closing}'")));
        };
        match (opener.kind, token.kind) {
            (Kind::OpenParen, Kind::CloseParen)
            | (Kind::OpenBracket, Kind::CloseBracket)
            | (Kind::OpenBrace, Kind::CloseBrace) => Ok(()),
            _ => {
                let opening = opener.span.text(self.source);
                let line = self.source[..opener.span.start as usize].split('\n').count();
                let message = format!(
                    "closing parenthesis '{closing}' does not match opening parenthesis '{opening}' on line {line}"
                );
                Err(SyntaxError::new(token.span, message))
            }
        }
    }

    fn push(&mut self, kind: Kind, span: Span) -> Result<()> {
        if self.tokens.len() >= MAX_TOKENS {
            return Err(too_long(span));
        }
        self.tokens.push(Token { kind, span });
        Ok(())
    }

    fn position(&self) -> usize {
        self.words.span().end
    }

    fn span_from(&self, start: usize) -> Span {
        Span::new(start, self.position())
    }

    fn skip_while(&mut self, wanted: impl Fn(char) -> bool) {
        let rest = self.words.remainder();
        self.words.bump(rest.find(|next| !wanted(next)).unwrap_or(rest.len()));
    }
}

fn too_long(span: Span) -> SyntaxError {
    SyntaxError::new(span, format!("the script has more than {MAX_TOKENS} tokens"))
        .help("read bulky data from a file or an input, and use a loop for what repeats")
        .of_kind(ErrorKind::TooLong)
}

fn stray(character: char, span: Span) -> SyntaxError {
    let code = u32::from(character);
    let error = match character.escape_debug().len() {
        1 => SyntaxError::new(span, format!("invalid character '{character}' (U+{code:04X})")),
        _ if character == '\\' => {
            SyntaxError::new(span, "unexpected character after line continuation character")
        }
        _ => SyntaxError::new(span, format!("invalid non-printable character U+{code:04X}")),
    };
    error.help(match character {
        '\u{2018}' | '\u{2019}' | '\u{201c}' | '\u{201d}' => "write plain quotes: ' or \"",
        '\u{2013}' | '\u{2014}' | '\u{2212}' => "write a plain minus sign: -",
        '`' | '$' => "send only Python, and put values into text with an f-string: f\"{name}\"",
        '?' => "write `a if condition else b`, or `mapping.get(key)` for a key that may be missing",
        '\\' => "outside a string, a backslash must end its line; separate lines with real line breaks",
        _ if character.is_whitespace() => "write a plain space",
        _ => "remove it, or put it inside a string",
    })
}
