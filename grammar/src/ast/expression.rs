//! Expressions.

use super::{BinaryOp, CompareOp, Function, LogicalOp, UnaryOp};
use crate::Span;

pub type Exprs<'a> = &'a [&'a Expr<'a>];

#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
    /// `span` with any parentheses around it.
    pub outer: Span,
}

#[derive(Clone, Copy, Debug)]
#[rustfmt::skip]
pub enum ExprKind<'a> {
    None,
    Ellipsis,
    Bool(bool),
    Int(i64),
    /// An integer that does not fit `Int`, without prefix or underscores.
    BigInt { digits: &'a str, radix: u32 },
    Float(f64),
    /// `2j`, which the compiler refuses.
    Imaginary(f64),
    Str(&'a str),
    Bytes(&'a [u8]),
    FString(&'a [Piece<'a>]),
    Name(&'a str),
    Tuple(Exprs<'a>),
    List(Exprs<'a>),
    Set(Exprs<'a>),
    Dict(&'a [Entry<'a>]),
    Comprehension(&'a Comprehension<'a>),
    Unary(UnaryOp, &'a Expr<'a>),
    Binary(BinaryOp, &'a Expr<'a>, &'a Expr<'a>),
    /// Two or more operands.
    Logical(LogicalOp, Exprs<'a>),
    Compare(&'a Expr<'a>, &'a [(CompareOp, &'a Expr<'a>)]),
    Conditional { test: &'a Expr<'a>, then: &'a Expr<'a>, otherwise: &'a Expr<'a> },
    /// The body is one `return`.
    Lambda(&'a Function<'a>),
    Walrus(&'a str, &'a Expr<'a>),
    Attribute(&'a Expr<'a>, &'a str),
    Subscript(&'a Expr<'a>, &'a Expr<'a>),
    /// Start, stop and step.
    Slice([Option<&'a Expr<'a>>; 3]),
    Call(&'a Expr<'a>, &'a [Argument<'a>]),
    Await(&'a Expr<'a>),
    Yield(Option<&'a Expr<'a>>),
    YieldFrom(&'a Expr<'a>),
    /// `*x`. The grammar admits it in more places than Python does; the compiler refuses the rest.
    Starred(&'a Expr<'a>),
    /// `x as y`, which is left in the tree only outside a `with` or a pattern, for the compiler to refuse.
    As(&'a Expr<'a>, &'a Expr<'a>),
}

/// A part of an f-string.
#[derive(Clone, Copy, Debug)]
pub enum Piece<'a> {
    Text(&'a str),
    /// `spec` is a string or an f-string.
    Field {
        value: &'a Expr<'a>,
        conversion: Conversion,
        spec: Option<&'a Expr<'a>>,
    },
}

/// The `!s`, `!r` or `!a` of a replacement field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    None,
    Str,
    Repr,
    Ascii,
}

/// `key: value` in a dict, or `**value` if there is no key.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub key: Option<&'a Expr<'a>>,
    pub value: &'a Expr<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Argument<'a> {
    /// It may be [`ExprKind::Starred`].
    Positional(&'a Expr<'a>),
    Keyword(&'a str, &'a Expr<'a>),
    /// `**mapping`.
    Keywords(&'a Expr<'a>),
}

impl<'a> Argument<'a> {
    pub fn value(self) -> &'a Expr<'a> {
        let (Self::Positional(value) | Self::Keyword(_, value) | Self::Keywords(value)) = self;
        value
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Comprehension<'a> {
    pub output: Output<'a>,
    pub element: &'a Expr<'a>,
    /// The first is a [`Clause::For`].
    pub clauses: &'a [Clause<'a>],
}

/// What a comprehension makes.
#[derive(Clone, Copy, Debug)]
pub enum Output<'a> {
    Generator,
    List,
    Set,
    Dict { key: &'a Expr<'a> },
}

#[derive(Clone, Copy, Debug)]
pub enum Clause<'a> {
    For { target: &'a Expr<'a>, iterable: &'a Expr<'a>, is_async: bool },
    If(&'a Expr<'a>),
}

impl<'a> Expr<'a> {
    pub fn is_parenthesised(&self) -> bool {
        self.span != self.outer
    }

    /// Visits the direct operands in the order of their evaluation. A lambda and a comprehension have
    /// scopes of their own, and count as having none.
    pub fn try_each_operand<E>(&self, visit: &mut dyn FnMut(&'a Expr<'a>) -> Result<(), E>) -> Result<(), E> {
        use ExprKind::*;
        match self.kind {
            None | Ellipsis | Bool(_) | Int(_) | BigInt { .. } | Float(_) | Str(_) | Bytes(_) | Name(_) => {
                Ok(())
            }
            Imaginary(_) | Lambda(_) | Comprehension(_) => Ok(()),
            Unary(_, one)
            | Walrus(_, one)
            | Attribute(one, _)
            | Await(one)
            | YieldFrom(one)
            | Starred(one) => visit(one),
            Yield(value) => value.map_or(Ok(()), visit),
            Binary(_, left, right) | Subscript(left, right) | As(left, right) => {
                visit(left).and_then(|()| visit(right))
            }
            Tuple(items) | List(items) | Set(items) | Logical(_, items) => {
                items.iter().copied().try_for_each(visit)
            }
            Conditional { test, then, otherwise } => [test, then, otherwise].into_iter().try_for_each(visit),
            Slice(parts) => parts.into_iter().flatten().try_for_each(visit),
            Dict(entries) => entries.iter().try_for_each(|entry| {
                entry.key.map_or(Ok(()), &mut *visit).and_then(|()| visit(entry.value))
            }),
            Compare(first, rest) => {
                visit(first).and_then(|()| rest.iter().try_for_each(|(_, next)| visit(next)))
            }
            Call(callee, arguments) => {
                visit(callee).and_then(|()| arguments.iter().try_for_each(|argument| visit(argument.value())))
            }
            FString(pieces) => pieces.iter().try_for_each(|piece| match *piece {
                Piece::Text(_) => Ok(()),
                Piece::Field { value, spec, .. } => {
                    visit(value).and_then(|()| spec.map_or(Ok(()), &mut *visit))
                }
            }),
        }
    }
}
