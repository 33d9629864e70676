//! The nodes for statements and patterns.

use alloc::vec::Vec;

use tidegate_grammar::{
    Kind, Span,
    ast::{Alias, Block, Branch, Expr, ExprKind, Pattern, PatternKind, Stmt, StmtKind, Try},
};

use super::{Converter, expressions::STORE};
use crate::engine::{Res, Value};

impl Converter<'_> {
    /// Blocks must be converted in the order of the source, since each ends where its last statement does.
    pub(super) fn block(&mut self, block: Block) -> Res<Value> {
        self.list(block, |this, statement| {
            this.descend(|this| match statement.kind {
                StmtKind::If { branches, otherwise } => this.if_statement(branches, otherwise),
                StmtKind::Try(parts) => this.try_statement(statement.span, parts),
                StmtKind::Function(function) => this.function(statement.span, function),
                StmtKind::Class(class) => this.class(statement.span, class),
                _ => this.compound(statement),
            })
        })
    }

    #[inline(never)]
    fn compound(&mut self, statement: &Stmt) -> Res<Value> {
        let (kind, fields): (_, &[Value]) = match statement.kind {
            StmtKind::While { branch, otherwise } => {
                ("While", &[self.expression(branch.test)?, self.block(branch.body)?, self.block(otherwise)?])
            }
            StmtKind::For(parts) => (
                if parts.is_async { "AsyncFor" } else { "For" },
                &[
                    self.used_as(parts.target, STORE)?,
                    self.expression(parts.iterable)?,
                    self.block(parts.body)?,
                    self.block(parts.otherwise)?,
                ],
            ),
            StmtKind::With { items, body, is_async } => {
                let items = self.list(items, |this, item| {
                    let target = item.target.map_or(Ok(Value::NONE), |target| this.used_as(target, STORE))?;
                    let manager = this.expression(item.manager)?;
                    this.node("withitem", None, &[manager, target])
                })?;
                (if is_async { "AsyncWith" } else { "With" }, &[items, self.block(body)?])
            }
            StmtKind::Match { subject, cases } => {
                let cases = self.list(cases, |this, case| {
                    let fields =
                        [this.pattern(&case.pattern)?, this.optional(case.guard)?, this.block(case.body)?];
                    this.node("match_case", None, &fields)
                })?;
                ("Match", &[self.expression(subject)?, cases])
            }
            _ => return self.simple(statement),
        };
        self.node(kind, self.through_body(statement.span), fields)
    }

    /// Each `elif` is an `if` in the `else` of the one before. There may be any number.
    #[inline(never)]
    fn if_statement(&mut self, branches: &[Branch], otherwise: Block) -> Res<Value> {
        let mut parts = Vec::new();
        for branch in branches {
            parts.push((
                self.widened(branch.test.outer, 1, 0),
                self.expression(branch.test)?,
                self.block(branch.body)?,
            ));
        }
        let (mut otherwise, mut node) = (self.block(otherwise)?, Value::NONE);
        for (span, test, body) in parts.into_iter().rev() {
            node = self.node("If", self.through_body(span), &[test, body, otherwise])?;
            otherwise = self.cx.list_of(&[node])?;
        }
        Ok(node)
    }

    #[inline(never)]
    fn try_statement(&mut self, span: Span, parts: &Try) -> Res<Value> {
        let body = self.block(parts.body)?;
        let handlers = self.list(parts.handlers, |this, handler| {
            let fields = [this.optional(handler.class)?, this.name(handler.name)?, this.block(handler.body)?];
            this.node("ExceptHandler", this.through_body(handler.span), &fields)
        })?;
        let fields = [body, handlers, self.block(parts.otherwise)?, self.block(parts.finally)?];
        self.node(if parts.splits_groups { "TryStar" } else { "Try" }, self.through_body(span), &fields)
    }

    #[inline(never)]
    fn simple(&mut self, statement: &Stmt) -> Res<Value> {
        let tokens = self.tokens_from(statement.span.start).iter();
        let last = tokens.take_while(|token| !matches!(token.kind, Kind::Newline | Kind::Semicolon)).last();
        self.end = last.map_or(statement.span.end, |token| token.span.end);
        let (kind, fields): (_, &[Value]) = match statement.kind {
            StmtKind::Expr(value) => ("Expr", &[self.expression(value)?]),
            StmtKind::Assign { targets, value } => {
                ("Assign", &[self.expressions(targets, STORE)?, self.expression(value)?])
            }
            StmtKind::Augmented { target, op, value } => {
                ("AugAssign", &[self.used_as(target, STORE)?, self.operator(op)?, self.expression(value)?])
            }
            StmtKind::Annotated { target, annotation, value } => {
                let is_simple = matches!(target.kind, ExprKind::Name(_)) && !target.is_parenthesised();
                let is_simple = Value::int(is_simple.into());
                (
                    "AnnAssign",
                    &[
                        self.used_as(target, STORE)?,
                        self.expression(annotation)?,
                        self.optional(value)?,
                        is_simple,
                    ],
                )
            }
            StmtKind::TypeAlias(alias) => {
                let name = self.bare(STORE).and_then(|context| self.variable(alias.name.span, context))?;
                (
                    "TypeAlias",
                    &[name, self.type_parameters(alias.type_parameters)?, self.expression(alias.value)?],
                )
            }
            StmtKind::Delete(target @ Expr { kind: ExprKind::Tuple(items @ [_, ..]), .. })
                if !target.is_parenthesised() =>
            {
                ("Delete", &[self.expressions(items, "Del")?])
            }
            StmtKind::Delete(target) => ("Delete", &[self.expressions(&[target], "Del")?]),
            StmtKind::Return(value) => ("Return", &[self.optional(value)?]),
            StmtKind::Raise { exception, cause } => {
                ("Raise", &[self.optional(exception)?, self.optional(cause)?])
            }
            StmtKind::Assert { test, message } => {
                ("Assert", &[self.expression(test)?, self.optional(message)?])
            }
            StmtKind::Global(names) => {
                ("Global", &[self.list(names, |this, name| this.name(Some(name.text)))?])
            }
            StmtKind::Nonlocal(names) => {
                ("Nonlocal", &[self.list(names, |this, name| this.name(Some(name.text)))?])
            }
            StmtKind::Import(modules) => ("Import", &[self.aliases(modules)?]),
            StmtKind::ImportFrom { module, names } => {
                let name = module.text.trim_start_matches('.');
                let level = Value::count(module.text.len() - name.len());
                (
                    "ImportFrom",
                    &[self.name(Some(name).filter(|name| !name.is_empty()))?, self.aliases(names)?, level],
                )
            }
            StmtKind::Break => ("Break", &[]),
            StmtKind::Continue => ("Continue", &[]),
            _ => ("Pass", &[]),
        };
        self.node(kind, self.through_body(statement.span), fields)
    }

    fn aliases(&mut self, aliases: &[Alias]) -> Res<Value> {
        let star = aliases.is_empty().then_some(("*", None, Span { start: self.end - 1, end: self.end }));
        let named = aliases.iter().map(|alias| (alias.name.text, alias.rename, alias.name.span));
        self.list(named.chain(star), |this, (name, rename, span)| {
            let fields = [this.name(Some(name))?, this.name(rename)?];
            this.node("alias", Some(this.widened(span, 0, if rename.is_some() { 2 } else { 0 })), &fields)
        })
    }

    fn pattern(&mut self, pattern: &Pattern) -> Res<Value> {
        let (kind, fields): (_, &[Value]) = match pattern.kind {
            PatternKind::Capture(name) => ("MatchAs", &[Value::NONE, self.name(name)?]),
            PatternKind::As(inner, name) => ("MatchAs", &[self.pattern(inner)?, self.name(Some(name))?]),
            PatternKind::Value(value @ Expr { kind: ExprKind::None | ExprKind::Bool(_), .. }) => {
                ("MatchSingleton", &[self.constant(value)?])
            }
            PatternKind::Value(value) => ("MatchValue", &[self.expression(value)?]),
            PatternKind::Or(choices) => ("MatchOr", &[self.list(choices, Self::pattern)?]),
            PatternKind::Sequence { items, star } => {
                let items = self.list(items.iter().enumerate(), |this, (index, item)| match item.kind {
                    PatternKind::Capture(name) if star == Some(index) => {
                        this.name(name).and_then(|name| this.node("MatchStar", Some(item.span), &[name]))
                    }
                    _ => this.pattern(item),
                })?;
                ("MatchSequence", &[items])
            }
            PatternKind::Mapping { entries, rest } => (
                "MatchMapping",
                &[
                    self.list(entries, |this, (key, _)| this.expression(key))?,
                    self.list(entries, |this, (_, value)| this.pattern(value))?,
                    self.name(rest)?,
                ],
            ),
            PatternKind::Class { class, arguments } => {
                let (positional, named) =
                    arguments.split_at(arguments.partition_point(|(name, _)| name.is_none()));
                (
                    "MatchClass",
                    &[
                        self.expression(class)?,
                        self.list(positional, |this, (_, value)| this.pattern(value))?,
                        self.list(named, |this, (name, _)| this.name(*name))?,
                        self.list(named, |this, (_, value)| this.pattern(value))?,
                    ],
                )
            }
        };
        self.node(kind, Some(pattern.span), fields)
    }
}
