//! The patterns of a `match` statement.

use super::Expr;
use crate::Span;

#[derive(Clone, Copy, Debug)]
pub struct Pattern<'a> {
    pub kind: PatternKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
#[rustfmt::skip]
pub enum PatternKind<'a> {
    /// A name, or `_`.
    Capture(Option<&'a str>),
    /// A literal or a dotted name.
    Value(&'a Expr<'a>),
    /// The item at index `star` is a `Capture` that takes what is left over.
    Sequence { items: &'a [Pattern<'a>], star: Option<usize> },
    Mapping { entries: &'a [(&'a Expr<'a>, Pattern<'a>)], rest: Option<&'a str> },
    /// Positional arguments have no name, and come first.
    Class { class: &'a Expr<'a>, arguments: &'a [(Option<&'a str>, Pattern<'a>)] },
    Or(&'a [Pattern<'a>]),
    As(&'a Pattern<'a>, &'a str),
}

impl<'a> Pattern<'a> {
    /// Whether it matches whatever the subject is.
    pub fn is_irrefutable(&self) -> bool {
        match self.kind {
            PatternKind::Capture(_) => true,
            PatternKind::As(inner, _) => inner.is_irrefutable(),
            PatternKind::Or(choices) => choices.iter().any(Self::is_irrefutable),
            _ => false,
        }
    }

    /// Visits the names that a match binds. Every choice of an `Or` binds the same ones.
    pub fn each_capture(&self, visit: &mut dyn FnMut(&'a str)) {
        match self.kind {
            PatternKind::Capture(name) => name.into_iter().for_each(visit),
            PatternKind::Value(_) => {}
            PatternKind::Sequence { items, .. } => items.iter().for_each(|item| item.each_capture(visit)),
            PatternKind::Mapping { entries, rest } => {
                entries.iter().for_each(|(_, value)| value.each_capture(visit));
                rest.into_iter().for_each(visit);
            }
            PatternKind::Class { arguments, .. } => {
                arguments.iter().for_each(|(_, value)| value.each_capture(visit))
            }
            PatternKind::Or(choices) => choices.iter().take(1).for_each(|choice| choice.each_capture(visit)),
            PatternKind::As(inner, name) => {
                inner.each_capture(visit);
                visit(name);
            }
        }
    }

    /// Visits the expressions that matching evaluates.
    pub fn each_expression(&self, visit: &mut dyn FnMut(&'a Expr<'a>)) {
        match self.kind {
            PatternKind::Capture(_) => {}
            PatternKind::Value(value) => visit(value),
            PatternKind::Sequence { items, .. } | PatternKind::Or(items) => {
                items.iter().for_each(|item| item.each_expression(visit));
            }
            PatternKind::Mapping { entries, .. } => entries.iter().for_each(|(key, value)| {
                visit(key);
                value.each_expression(visit);
            }),
            PatternKind::Class { class, arguments } => {
                visit(class);
                arguments.iter().for_each(|(_, value)| value.each_expression(visit));
            }
            PatternKind::As(inner, _) => inner.each_expression(visit),
        }
    }
}
