//! Finds the end of a string, and splits an f-string into text and fields.

use super::{Kind, Lexer, Token};
use crate::{ErrorKind, Span, SyntaxError, ast::Conversion, error::Result};

/// The most f-strings and format specs inside one another. The lexer recurses for each.
const MAX_FIELD_DEPTH: usize = 12;

/// How a string was opened.
#[derive(Clone, Copy)]
struct Quotes<'a> {
    closing: &'a [u8],
    raw: bool,
    opening: Span,
}

impl Quotes<'_> {
    fn unterminated(self) -> SyntaxError {
        if self.closing.len() == 3 {
            SyntaxError::new(self.opening, "unterminated triple-quoted string literal")
                .of_kind(ErrorKind::Unfinished)
        } else {
            SyntaxError::new(self.opening, "unterminated string literal")
                .help("close the quote on this line; write \\n for a line break, or use triple quotes")
        }
    }
}

impl Lexer<'_> {
    /// Reads the rest of a string, of which `opening` is the prefix and the first quote.
    pub(super) fn string(&mut self, opening: Span) -> Result<()> {
        let from_quote = &self.source.as_bytes()[opening.end as usize - 1..];
        let length = if from_quote.starts_with(b"\"\"\"") || from_quote.starts_with(b"'''") { 3 } else { 1 };
        self.words.bump(length - 1);
        let prefix = opening.text(self.source);
        let quotes = Quotes { closing: &from_quote[..length], raw: prefix.contains(['r', 'R']), opening };
        if !prefix.contains(['f', 'F']) {
            self.skip_text(quotes, false)?;
            self.words.bump(length);
            return self.push(Kind::String, self.span_from(opening.start as usize));
        }
        self.push(Kind::FStringStart, self.span_from(opening.start as usize))?;
        self.pieces(quotes, false)?;
        let end = self.position();
        self.words.bump(length);
        self.push(Kind::FStringEnd, self.span_from(end))
    }

    /// Moves up to the closing quotes, or with `braces` up to a brace if that comes first.
    fn skip_text(&mut self, quotes: Quotes, braces: bool) -> Result<()> {
        let text = self.words.remainder().as_bytes();
        let mut index = 0;
        loop {
            index += match text.get(index..).unwrap_or_default() {
                [] => return Err(quotes.unterminated()),
                [b'\n', ..] if quotes.closing.len() == 1 => return Err(quotes.unterminated()),
                [b'\\', b'{' | b'}', ..] => 1,
                [b'\\', b'N', b'{', name @ ..] if braces && !quotes.raw => {
                    let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b' ' | b'-');
                    let length = name.iter().take_while(is_name).count();
                    3 + length + usize::from(name.get(length) == Some(&b'}'))
                }
                [b'\\', ..] => 2,
                [b'{' | b'}', ..] if braces => break,
                rest @ [b'"' | b'\'', ..] if rest.starts_with(quotes.closing) => break,
                _ => 1,
            };
        }
        self.words.bump(index);
        Ok(())
    }

    /// Reads text and fields up to the closing quotes, or in a format spec up to its `}`.
    fn pieces(&mut self, quotes: Quotes, in_spec: bool) -> Result<()> {
        loop {
            let start = self.position();
            self.skip_text(quotes, true)?;
            let rest = self.words.remainder().as_bytes();
            let doubled = !in_spec && (rest.starts_with(b"{{") || rest.starts_with(b"}}"));
            let end = self.position() + usize::from(doubled);
            if end > start {
                self.push(Kind::FStringText(quotes.raw), Span::new(start, end))?;
            }
            match rest.first() {
                _ if doubled => self.words.bump(2),
                Some(b'{') => self.field(quotes)?,
                Some(b'}') if !in_spec => {
                    let error =
                        SyntaxError::new(Span::new(end, end + 1), "f-string: single '}' is not allowed");
                    return Err(error.help("write }} for a literal brace"));
                }
                _ => return Ok(()),
            }
        }
    }

    fn field(&mut self, quotes: Quotes) -> Result<()> {
        let brace = Token { kind: Kind::FieldStart, span: Span::new(self.position(), self.position() + 1) };
        if self.open.iter().filter(|open| open.kind == Kind::FieldStart).count() >= MAX_FIELD_DEPTH {
            return Err(SyntaxError::new(brace.span, "f-string: expressions nested too deeply"));
        }
        self.words.bump(1);
        self.open_bracket(brace)?;
        self.push(brace.kind, brace.span)?;
        self.field_expression(brace.span)?;

        let start = self.position();
        let echo = self.eat("=");
        self.skip_while(|next| next.is_ascii_whitespace());
        let echoed = self.span_from(start);
        let mut conversion = self.conversion()?;
        let has_spec = self.eat(":");
        if echo && !has_spec && conversion == Conversion::None {
            conversion = Conversion::Repr;
        }
        self.push(Kind::FieldFormat(conversion), echoed)?;
        if has_spec {
            self.pieces(quotes, true)?;
        }
        let end = self.position();
        if !self.eat("}") {
            return Err(unclosed_field(brace.span));
        }
        self.open.pop();
        self.push(Kind::FieldEnd, self.span_from(end))
    }

    /// Reads tokens up to a `=`, `!`, `:` or `}` that is outside any bracket.
    fn field_expression(&mut self, brace: Span) -> Result<()> {
        let depth = self.open.len();
        loop {
            self.skip_while(|next| next.is_ascii_whitespace());
            let ends = match self.words.remainder().as_bytes() {
                [b'=' | b'!', b'=', ..] => false,
                next => matches!(next.first(), Some(b'=' | b'!' | b':' | b'}')),
            };
            if ends && self.open.len() == depth {
                return Ok(());
            }
            match self.next_word()? {
                None => return Err(unclosed_field(brace)),
                Some(token) if token.kind == Kind::Newline => {}
                // What looks like a string without an end is the f-string's own closing quote.
                Some(token) => self.accept(token).map_err(|error| {
                    if error.message.starts_with("unterminated") { unclosed_field(brace) } else { error }
                })?,
            }
        }
    }

    fn conversion(&mut self) -> Result<Conversion> {
        let start = self.position();
        if !self.eat("!") {
            return Ok(Conversion::None);
        }
        self.skip_while(char::is_alphanumeric);
        let span = self.span_from(start);
        self.skip_while(|next| next == ' ');
        match span.text(self.source) {
            "!s" => Ok(Conversion::Str),
            "!r" => Ok(Conversion::Repr),
            "!a" => Ok(Conversion::Ascii),
            _ => Err(SyntaxError::new(
                span,
                "f-string: invalid conversion character: expected 's', 'r', or 'a'",
            )),
        }
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.words.remainder().starts_with(text);
        if found {
            self.words.bump(text.len());
        }
        found
    }
}

fn unclosed_field(brace: Span) -> SyntaxError {
    SyntaxError::new(brace, "f-string: expecting '}'").help("write {{ for a literal brace")
}
