//! The parser's actions: they make nodes, and refuse what the grammar admits only to stay small.

mod definitions;
mod expressions;
mod patterns;
mod statements;
mod strings;

use alloc::vec::Vec;

pub(crate) use definitions::{Formal, FormalHead};
use lalrpop_util::ParseError;
pub(crate) use strings::Literal;

use crate::{
    Arena, Span, SyntaxError, Token,
    ast::{Expr, ExprKind, Ident, Stmt, StmtKind},
};

pub(crate) type Node<'a> = &'a Expr<'a>;
pub(crate) type Statement<'a> = &'a Stmt<'a>;
type Built<T> = Result<T, ParseError<u32, Token, SyntaxError>>;

#[derive(Clone, Copy)]
pub struct Builder<'a> {
    pub source: &'a str,
    pub arena: &'a Arena,
    /// What an escape gives that names half of a surrogate pair. With `None`, it is refused.
    pub surrogate: Option<char>,
}

impl<'a> Builder<'a> {
    pub fn expr(self, span: Span, kind: ExprKind<'a>) -> Node<'a> {
        self.arena.alloc(Expr { kind, span, outer: span })
    }

    pub fn stmt(self, span: Span, kind: StmtKind<'a>) -> Statement<'a> {
        self.arena.alloc(Stmt { kind, span })
    }

    pub fn text(self, token: Token) -> &'a str {
        token.span.text(self.source)
    }

    pub fn ident(self, token: Token) -> Ident<'a> {
        Ident { text: self.text(token), span: token.span }
    }

    pub fn slice<T: Copy>(self, items: Vec<T>) -> &'a [T] {
        self.arena.alloc_slice_copy(&items)
    }
}

pub(crate) fn pushed<T>(mut items: Vec<T>, item: T) -> Vec<T> {
    items.push(item);
    items
}

fn refuse<T>(span: Span, message: impl Into<alloc::string::String>) -> Built<T> {
    Err(SyntaxError::new(span, message).into())
}
