//! Operators, brackets and calls.

use alloc::{collections::BTreeSet, format, vec::Vec};

use super::{Builder, Built, Node, refuse};
use crate::{
    Kind, Span, SyntaxError, Token,
    ast::{Argument, BinaryOp, Clause, CompareOp, Comprehension, Entry, Expr, ExprKind, LogicalOp, Output},
    literal,
};

impl<'a> Builder<'a> {
    /// A name, a number or a constant.
    pub fn word(self, token: Token) -> Built<Node<'a>> {
        let kind = match token.kind {
            Kind::Int => literal::integer(self.text(token), token.span, self.arena)?,
            Kind::Float if let Some(digits) = self.text(token).strip_suffix(['j', 'J']) => {
                ExprKind::Imaginary(literal::float(digits, token.span)?)
            }
            Kind::Float => ExprKind::Float(literal::float(self.text(token), token.span)?),
            Kind::None => ExprKind::None,
            Kind::True => ExprKind::Bool(true),
            Kind::False => ExprKind::Bool(false),
            Kind::Ellipsis => ExprKind::Ellipsis,
            _ => ExprKind::Name(self.text(token)),
        };
        Ok(self.expr(token.span, kind))
    }

    /// Extends a run of operators by one. The grammar gives them all one level; here the new operator
    /// sinks below those that bind more loosely, so this recurses once for each level at most.
    pub fn binary(self, left: Node<'a>, op: BinaryOp, right: Node<'a>) -> Node<'a> {
        let kind = match left.kind {
            ExprKind::Binary(loose, first, second)
                if !left.is_parenthesised() && loose.precedence() < op.precedence() =>
            {
                ExprKind::Binary(loose, first, self.binary(second, op, right))
            }
            _ => ExprKind::Binary(op, left, right),
        };
        self.expr(left.outer.to(right.outer), kind)
    }

    pub fn logical(self, op: LogicalOp, first: Node<'a>, mut rest: Vec<Node<'a>>) -> Node<'a> {
        let span = first.outer.to(rest.last().unwrap_or(&first).outer);
        rest.insert(0, first);
        self.expr(span, ExprKind::Logical(op, self.slice(rest)))
    }

    pub fn compare(self, first: Node<'a>, rest: Vec<(CompareOp, Node<'a>)>) -> Node<'a> {
        let span = first.outer.to(rest.last().map_or(first, |(_, last)| last).outer);
        self.expr(span, ExprKind::Compare(first, self.slice(rest)))
    }

    /// Items with commas and no brackets.
    pub fn tuple(self, items: Vec<Node<'a>>) -> Node<'a> {
        let span = items.first().zip(items.last()).map(|(first, last)| first.outer.to(last.outer));
        self.expr(span.unwrap_or_default(), ExprKind::Tuple(self.slice(items)))
    }

    pub fn slice_of(self, colon: Token, parts: [Option<Node<'a>>; 3]) -> Node<'a> {
        let [start, stop, step] = parts.map(|part| part.map(|part| part.outer));
        self.expr(start.unwrap_or(colon.span).to(step.or(stop).unwrap_or(colon.span)), ExprKind::Slice(parts))
    }

    pub fn parenthesised(self, outer: Span, inner: Node<'a>) -> Built<Node<'a>> {
        if matches!(inner.kind, ExprKind::Starred(_)) {
            return refuse(inner.span, "cannot use starred expression here");
        }
        Ok(self.arena.alloc(Expr { outer, ..*inner }))
    }

    pub fn comprehension(
        self,
        span: Span,
        output: Output<'a>,
        element: Node<'a>,
        clauses: Vec<Clause<'a>>,
    ) -> Built<Node<'a>> {
        if matches!(element.kind, ExprKind::Starred(_)) {
            let error = SyntaxError::new(element.span, "iterable unpacking cannot be used in comprehension");
            return Err(error
                .help("add a second `for`: [item for items in groups for item in items]")
                .into());
        }
        let comprehension = self.arena.alloc(Comprehension { output, element, clauses: self.slice(clauses) });
        Ok(self.expr(span, ExprKind::Comprehension(comprehension)))
    }

    pub fn dict_comprehension(
        self,
        span: Span,
        entry: Entry<'a>,
        clauses: Vec<Clause<'a>>,
    ) -> Built<Node<'a>> {
        match entry.key {
            Some(key) => self.comprehension(span, Output::Dict { key }, entry.value, clauses),
            None => refuse(entry.value.span, "dict unpacking cannot be used in dict comprehension"),
        }
    }

    /// A generator expression that borrows the parentheses of a call.
    pub fn bare_generator(self, element: Node<'a>, clauses: Vec<Clause<'a>>) -> Built<Node<'a>> {
        let last =
            clauses.last().map_or(element, |(Clause::For { iterable: last, .. } | Clause::If(last))| last);
        self.comprehension(element.outer.to(last.outer), Output::Generator, element, clauses)
    }

    pub fn arguments(self, arguments: Vec<Argument<'a>>) -> Built<&'a [Argument<'a>]> {
        let mut names = BTreeSet::new();
        let mut spread_keywords = false;
        for argument in &arguments {
            let value = argument.value();
            let starred = matches!(value.kind, ExprKind::Starred(_));
            match *argument {
                Argument::Keyword(name, _) if !names.insert(name) => {
                    return refuse(value.span, format!("keyword argument repeated: {name}"));
                }
                Argument::Keyword(..) => {}
                Argument::Keywords(_) => spread_keywords = true,
                Argument::Positional(_) if spread_keywords => {
                    return refuse(value.span, "positional argument follows keyword argument unpacking");
                }
                Argument::Positional(_) if !names.is_empty() && !starred => {
                    return refuse(value.span, "positional argument follows keyword argument");
                }
                Argument::Positional(_) if arguments.len() > 1 && is_bare_generator(value) => {
                    return refuse(value.span, "Generator expression must be parenthesized");
                }
                Argument::Positional(_) => {}
            }
        }
        Ok(self.slice(arguments))
    }
}

fn is_bare_generator(value: Node) -> bool {
    matches!(value.kind, ExprKind::Comprehension(inner) if inner.element.outer.start == value.outer.start)
}
