//! Logical lines, indentation, and the soft keywords that depend on them.

use alloc::format;

use super::{Kind, Lexer};
use crate::{ErrorKind, Span, SyntaxError, error::Result};

/// The indentation of a block, measured in two ways: if they disagree, its meaning hangs on a tab's width.
#[derive(Clone, Copy, Default)]
pub(super) struct Level {
    columns: usize,
    characters: usize,
    holds_cases: bool,
}

impl Lexer<'_> {
    /// Reads the indentation of a physical line, and opens or closes blocks unless the line is blank.
    pub(super) fn start_line(&mut self) -> Result<()> {
        let start = self.position();
        let mut level = Level::default();
        let mut rest = self.words.remainder().bytes();
        let mut length = 0;
        loop {
            match rest.next() {
                Some(b' ') => level.columns += 1,
                Some(b'\t') => level.columns += 8 - level.columns % 8,
                Some(b'\x0c') => level.characters = level.characters.wrapping_sub(1),
                None | Some(b'\n' | b'#') => return Ok(()),
                Some(_) => break,
            }
            level.characters = level.characters.wrapping_add(1);
            length += 1;
        }
        let span = Span::new(start, start + length);
        if level.columns > self.level().columns {
            self.indent(level, span)?;
        } else {
            self.dedent(level, span)?;
        }
        self.line_start = self.tokens.len();
        Ok(())
    }

    fn level(&self) -> Level {
        self.blocks.last().copied().unwrap_or_default()
    }

    fn indent(&mut self, level: Level, span: Span) -> Result<()> {
        if level.characters <= self.level().characters {
            return Err(mixed_tabs(span));
        }
        if self.blocks.len() >= self.max_nesting {
            let message = format!("blocks nest more than {} deep", self.max_nesting);
            let error = SyntaxError::new(span, message).help("move the inner blocks into functions");
            return Err(error.of_kind(ErrorKind::TooDeep));
        }
        let header = self.tokens.iter().rev().skip(1).take_while(|token| token.kind != Kind::Newline);
        let holds_cases = header.into_iter().any(|token| token.kind == Kind::Match);
        self.blocks.push(Level { holds_cases, ..level });
        self.push(Kind::Indent, span)
    }

    fn dedent(&mut self, level: Level, span: Span) -> Result<()> {
        while level.columns < self.level().columns {
            self.blocks.pop();
            self.push(Kind::Dedent, Span { start: span.end, ..span })?;
        }
        if level.columns != self.level().columns {
            let error = SyntaxError::new(span, "unindent does not match any outer indentation level");
            return Err(error.of_kind(ErrorKind::Indentation));
        }
        if level.characters == self.level().characters { Ok(()) } else { Err(mixed_tabs(span)) }
    }

    /// Ends the logical line, if it has any tokens.
    pub(super) fn end_line(&mut self, span: Span) -> Result<()> {
        match self.tokens.get(self.line_start..) {
            None | Some([]) => return Ok(()),
            Some([_, .., last]) if last.kind == Kind::Semicolon => {
                self.tokens.truncate(self.tokens.len() - 1)
            }
            Some(_) => {}
        }
        self.mark_soft_keyword();
        self.push(Kind::Newline, span)?;
        self.line_start = self.tokens.len();
        Ok(())
    }

    pub(super) fn end_source(&mut self) -> Result<()> {
        let end = Span::new(self.source.len(), self.source.len());
        self.end_line(end)?;
        self.dedent(Level::default(), end)
    }

    /// `match`, `case` and `type` are keywords only where a name could not stand.
    fn mark_soft_keyword(&mut self) {
        let holds_cases = self.level().holds_cases;
        let Some([first, rest @ ..]) = self.tokens.get_mut(self.line_start..) else { return };
        match (first.span.text(self.source), &mut *rest) {
            ("match", [_, .., last]) if last.kind == Kind::Colon => first.kind = Kind::Match,
            ("case", _) if holds_cases => {
                first.kind = Kind::Case;
                // A pattern holds no `if`, so the first one is the guard's, unless it is past the colon.
                let mut depth = 0;
                for token in rest {
                    match token.kind {
                        Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace => depth += 1,
                        Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace => depth -= 1,
                        Kind::Colon if depth == 0 => break,
                        Kind::If if depth == 0 => {
                            token.kind = Kind::Guard;
                            break;
                        }
                        _ => {}
                    }
                }
            }
            _ => {}
        }
        for index in self.line_start..self.tokens.len() {
            if let [word, name, next, ..] = &mut self.tokens[index..]
                && (word.kind, name.kind) == (Kind::Name, Kind::Name)
                && matches!(next.kind, Kind::Equals | Kind::OpenBracket)
                && word.span.text(self.source) == "type"
            {
                word.kind = Kind::Type;
            }
        }
    }
}

fn mixed_tabs(span: Span) -> SyntaxError {
    SyntaxError::new(span, "inconsistent use of tabs and spaces in indentation")
        .help("indent with spaces only")
        .of_kind(ErrorKind::Indentation)
}
