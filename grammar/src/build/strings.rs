//! Adjacent string literals, and the pieces of f-strings.

use alloc::{string::String, vec::Vec};

use super::{Builder, Built, Node, refuse};
use crate::{
    Kind, Span, Token,
    ast::{ExprKind, Piece},
    literal,
};

/// One literal of those that stand side by side.
pub(crate) type Literal<'a> = (Span, ExprKind<'a>);

impl<'a> Builder<'a> {
    pub fn string(self, token: Token) -> Built<Literal<'a>> {
        Ok((token.span, literal::string(self.text(token), token.span, self.arena, self.surrogate)?))
    }

    pub fn text_piece(self, mut pieces: Vec<Piece<'a>>, token: Token) -> Built<Vec<Piece<'a>>> {
        let text = self.text(token);
        let raw = token.kind == Kind::FStringText(true);
        pieces.push(Piece::Text(if raw {
            text
        } else {
            literal::unescape(text, token.span, self.arena, self.surrogate)?
        }));
        Ok(pieces)
    }

    pub fn field(
        self,
        mut pieces: Vec<Piece<'a>>,
        brace: Token,
        value: Node<'a>,
        format: Token,
        spec: Vec<Piece<'a>>,
    ) -> Vec<Piece<'a>> {
        if let Kind::FieldFormat(conversion) = format.kind {
            if !self.text(format).is_empty() {
                pieces.push(Piece::Text(Span { start: brace.span.end, ..format.span }.text(self.source)));
            }
            let spec = (!spec.is_empty()).then(|| self.expr(value.span, self.joined(spec)));
            pieces.push(Piece::Field { value, conversion, spec });
        }
        pieces
    }

    /// Merges neighbouring text. With no field, the result is a plain string.
    pub fn joined(self, pieces: Vec<Piece<'a>>) -> ExprKind<'a> {
        let runs = pieces.chunk_by(|left, right| matches!((left, right), (Piece::Text(_), Piece::Text(_))));
        let merged: Vec<Piece> = runs
            .map(|run| match run {
                [only] => *only,
                _ => {
                    let texts =
                        run.iter().map(|piece| if let Piece::Text(text) = piece { *text } else { "" });
                    Piece::Text(self.arena.alloc_str(&texts.collect::<String>()))
                }
            })
            .collect();
        match merged[..] {
            [] => ExprKind::Str(""),
            [Piece::Text(text)] => ExprKind::Str(text),
            _ => ExprKind::FString(self.slice(merged)),
        }
    }

    pub fn concatenation(self, literals: Vec<Literal<'a>>) -> Built<Node<'a>> {
        if let [(span, kind)] = literals[..] {
            return Ok(self.expr(span, kind));
        }
        let span = literals.iter().map(|(span, _)| *span).reduce(Span::to).unwrap_or_default();
        let (mut pieces, mut bytes) = (Vec::new(), None::<Vec<u8>>);
        for (_, kind) in literals {
            match kind {
                ExprKind::Bytes(more) => bytes.get_or_insert_default().extend(more),
                ExprKind::FString(more) => pieces.extend(more),
                ExprKind::Str(text) => pieces.push(Piece::Text(text)),
                _ => {}
            }
        }
        match bytes {
            None => Ok(self.expr(span, self.joined(pieces))),
            Some(bytes) if pieces.is_empty() => Ok(self.expr(span, ExprKind::Bytes(self.slice(bytes)))),
            Some(_) => refuse(span, "cannot mix bytes and nonbytes literals"),
        }
    }
}
