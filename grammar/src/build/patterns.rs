//! Patterns are parsed as expressions, which they resemble, and converted here.

use alloc::{collections::BTreeSet, format, vec::Vec};

use super::{Builder, Built, Node, Statement, refuse};
use crate::{
    Span, SyntaxError,
    ast::{
        Argument, BinaryOp, Block, Case, Entry, Expr, ExprKind, Exprs, Pattern, PatternKind, StmtKind,
        UnaryOp,
    },
};

/// Converting, and each later walk, recurses once for each level.
const MAX_DEPTH: usize = 24;

impl<'a> Builder<'a> {
    pub fn match_statement(
        self,
        span: Span,
        subject: Node<'a>,
        cases: Vec<Case<'a>>,
    ) -> Built<Statement<'a>> {
        if let Some(case) =
            cases.iter().rev().skip(1).find(|case| case.guard.is_none() && case.pattern.is_irrefutable())
        {
            let error =
                SyntaxError::new(case.pattern.span, "this pattern makes remaining patterns unreachable");
            return Err(error
                .help("a bare name captures anything: to compare, write `case x if x == NAME`")
                .into());
        }
        Ok(self.stmt(span, StmtKind::Match { subject, cases: self.slice(cases) }))
    }

    pub fn case(self, pattern: Node<'a>, guard: Option<Node<'a>>, body: Block<'a>) -> Built<Case<'a>> {
        let pattern = self.pattern(pattern, 0)?;
        captures(&pattern)?;
        Ok(Case { pattern, guard, body })
    }

    fn pattern(self, expr: Node<'a>, depth: usize) -> Built<Pattern<'a>> {
        if depth >= MAX_DEPTH {
            return refuse(expr.span, format!("a pattern may nest at most {MAX_DEPTH} deep"));
        }
        let depth = depth + 1;
        let kind = match expr.kind {
            ExprKind::Name(_) => PatternKind::Capture(capture(expr)?),
            ExprKind::Tuple(items) | ExprKind::List(items) => self.sequence_pattern(items, depth)?,
            ExprKind::Dict(entries) => self.mapping_pattern(entries, depth)?,
            ExprKind::Call(class, arguments) if is_dotted(class) => {
                self.class_pattern(class, arguments, depth)?
            }
            ExprKind::Binary(BinaryOp::Or, ..) => self.or_pattern(expr, depth)?,
            ExprKind::As(inner, name) => match capture(name)? {
                Some(name) => PatternKind::As(self.arena.alloc(self.pattern(inner, depth)?), name),
                None => return refuse(name.span, "cannot use '_' as a target"),
            },
            _ => PatternKind::Value(value(expr)?),
        };
        Ok(Pattern { kind, span: expr.span })
    }

    fn sequence_pattern(self, items: Exprs<'a>, depth: usize) -> Built<PatternKind<'a>> {
        let mut star = None;
        let items = items.iter().enumerate().map(|(index, item)| match item.kind {
            ExprKind::Starred(_) if star.replace(index).is_some() => {
                refuse(item.span, "multiple starred names in sequence pattern")
            }
            ExprKind::Starred(name) => {
                Ok(Pattern { kind: PatternKind::Capture(capture(name)?), span: item.span })
            }
            _ => self.pattern(item, depth),
        });
        let items = self.slice(items.collect::<Built<_>>()?);
        Ok(PatternKind::Sequence { items, star })
    }

    fn mapping_pattern(self, entries: &'a [Entry<'a>], depth: usize) -> Built<PatternKind<'a>> {
        let (entries, rest) = match entries {
            [entries @ .., Entry { key: None, value }] => (entries, capture(value)?),
            _ => (entries, None),
        };
        let entries = entries.iter().map(|entry| match entry.key {
            Some(key) => Ok((value(key)?, self.pattern(entry.value, depth)?)),
            None => refuse(entry.value.span, "** must come last in a mapping pattern"),
        });
        Ok(PatternKind::Mapping { entries: self.slice(entries.collect::<Built<_>>()?), rest })
    }

    fn class_pattern(
        self,
        class: Node<'a>,
        arguments: &'a [Argument<'a>],
        depth: usize,
    ) -> Built<PatternKind<'a>> {
        let arguments = arguments.iter().map(|argument| match *argument {
            Argument::Positional(inner) => Ok((None, self.pattern(inner, depth)?)),
            Argument::Keyword(name, inner) => Ok((Some(name), self.pattern(inner, depth)?)),
            Argument::Keywords(inner) => refuse(inner.span, "a class pattern can't use **"),
        });
        Ok(PatternKind::Class { class, arguments: self.slice(arguments.collect::<Built<_>>()?) })
    }

    fn or_pattern(self, mut expr: Node<'a>, depth: usize) -> Built<PatternKind<'a>> {
        let mut choices = Vec::new();
        while let ExprKind::Binary(BinaryOp::Or, left, right) = expr.kind {
            choices.push(self.pattern(right, depth)?);
            expr = left;
        }
        let first = self.pattern(expr, depth)?;
        let names = captures(&first)?;
        for choice in &choices {
            if captures(choice)? != names {
                return refuse(choice.span, "alternative patterns bind different names");
            }
        }
        choices.push(first);
        if let Some(choice) = choices.iter().skip(1).find(|choice| choice.is_irrefutable()) {
            return refuse(choice.span, "this pattern makes remaining patterns unreachable");
        }
        choices.reverse();
        Ok(PatternKind::Or(self.slice(choices)))
    }
}

fn captures<'a>(pattern: &Pattern<'a>) -> Built<BTreeSet<&'a str>> {
    let (mut names, mut repeated) = (BTreeSet::new(), None);
    pattern.each_capture(&mut |name| repeated = names.replace(name).or(repeated));
    match repeated {
        Some(name) => refuse(pattern.span, format!("multiple assignments to name '{name}' in pattern")),
        None => Ok(names),
    }
}

fn capture(expr: Node<'_>) -> Built<Option<&str>> {
    match expr.kind {
        ExprKind::Name(name) => Ok((name != "_").then_some(name)),
        _ => refuse(expr.span, "expected a name"),
    }
}

fn value(expr: Node<'_>) -> Built<Node<'_>> {
    let is_number = |expr: Node| {
        matches!(
            expr.kind,
            ExprKind::Int(_) | ExprKind::BigInt { .. } | ExprKind::Float(_) | ExprKind::Imaginary(_)
        )
    };
    match expr.kind {
        ExprKind::None | ExprKind::Bool(_) | ExprKind::Str(_) | ExprKind::Bytes(_) => Ok(expr),
        ExprKind::Unary(UnaryOp::Neg, number) if is_number(number) => Ok(expr),
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, _, Expr { kind: ExprKind::Imaginary(_), .. }) => {
            Ok(expr)
        }
        _ if is_number(expr) || (matches!(expr.kind, ExprKind::Attribute(..)) && is_dotted(expr)) => Ok(expr),
        _ => Err(SyntaxError::new(expr.span, "this is not a pattern")
            .help("test it in a guard: `case x if ...:`")
            .into()),
    }
}

fn is_dotted(mut expr: Node) -> bool {
    while let ExprKind::Attribute(object, _) = expr.kind {
        expr = object;
    }
    matches!(expr.kind, ExprKind::Name(_))
}
