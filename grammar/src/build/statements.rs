//! Assignments, imports and compound statements.

use alloc::{format, string::String, vec::Vec};

use super::{Builder, Built, Node, Statement, refuse};
use crate::{
    Span, SyntaxError, Token,
    ast::{BinaryOp, Block, Branch, ExprKind, Handler, Ident, Loop, StmtKind, Try, WithItem},
};

impl<'a> Builder<'a> {
    pub fn expression_statement(self, value: Node<'a>) -> Built<Statement<'a>> {
        if matches!(value.kind, ExprKind::Walrus(..)) && !value.is_parenthesised() {
            return Err(SyntaxError::new(value.span, "invalid syntax").help("assign with =, not :=").into());
        }
        Ok(self.stmt(value.outer, StmtKind::Expr(value)))
    }

    pub fn assign(self, targets: Vec<Node<'a>>, value: Node<'a>) -> Built<Statement<'a>> {
        targets.iter().try_for_each(|target| self.target(target).map(drop))?;
        let span = targets.first().unwrap_or(&value).outer.to(value.outer);
        Ok(self.stmt(span, StmtKind::Assign { targets: self.slice(targets), value }))
    }

    pub fn augmented(self, target: Node<'a>, op: BinaryOp, value: Node<'a>) -> Built<Statement<'a>> {
        if !is_single_target(target) {
            return refuse(
                target.span,
                format!("'{}' is an illegal expression for augmented assignment", noun(target)),
            );
        }
        Ok(self.stmt(target.outer.to(value.outer), StmtKind::Augmented { target, op, value }))
    }

    pub fn annotated(
        self,
        target: Node<'a>,
        annotation: Node<'a>,
        value: Option<Node<'a>>,
    ) -> Built<Statement<'a>> {
        if !is_single_target(target) {
            return refuse(target.span, "only a name, an attribute or an item can be annotated");
        }
        let span = target.outer.to(value.unwrap_or(annotation).outer);
        Ok(self.stmt(span, StmtKind::Annotated { target, annotation, value }))
    }

    /// Passes on an expression that can be assigned to.
    pub fn target(self, target: Node<'a>) -> Built<Node<'a>> {
        match target.kind {
            ExprKind::Tuple(items) | ExprKind::List(items) => {
                let mut stars = 0;
                for item in items {
                    if let ExprKind::Starred(inner) = item.kind {
                        stars += 1;
                        self.target(inner)?;
                    } else {
                        self.target(item)?;
                    }
                }
                if stars > 1 {
                    refuse(target.span, "multiple starred expressions in assignment")
                } else {
                    Ok(target)
                }
            }
            ExprKind::Starred(_) => {
                refuse(target.span, "starred assignment target must be in a list or tuple")
            }
            _ if is_single_target(target) => Ok(target),
            _ => refuse(target.span, format!("cannot assign to {}", noun(target))),
        }
    }

    /// Passes on an expression that can be deleted.
    pub fn deletable(self, target: Node<'a>) -> Built<Node<'a>> {
        match target.kind {
            ExprKind::Tuple(items) | ExprKind::List(items) => {
                items.iter().try_for_each(|item| self.deletable(item).map(drop)).map(|()| target)
            }
            _ if is_single_target(target) => Ok(target),
            _ => refuse(target.span, format!("cannot delete {}", noun(target))),
        }
    }

    /// `a.b.c` from its parts.
    pub fn dotted(self, parts: Vec<Ident<'a>>) -> Ident<'a> {
        if let [only] = parts[..] {
            return only;
        }
        let span = parts.iter().map(|part| part.span).reduce(Span::to).unwrap_or_default();
        let texts: Vec<&str> = parts.iter().map(|part| part.text).collect();
        Ident { text: self.arena.alloc_str(&texts.join(".")), span }
    }

    /// The `..a.b` of a relative import.
    pub fn relative(self, dots: Vec<Token>, module: Option<Ident<'a>>) -> Ident<'a> {
        let parts = || dots.iter().map(|dot| self.ident(*dot)).chain(module);
        let span = parts().map(|part| part.span).reduce(Span::to).unwrap_or_default();
        Ident { text: self.arena.alloc_str(&parts().map(|part| part.text).collect::<String>()), span }
    }

    /// The items were parsed as one expression, since `with (a, b):` starts as a tuple does.
    pub fn with(self, span: Span, items: Node<'a>, body: Block<'a>, is_async: bool) -> Built<Statement<'a>> {
        let items = if let ExprKind::Tuple(items @ [_, ..]) = items.kind { items } else { &[items] };
        let items = items.iter().map(|item| match item.kind {
            ExprKind::As(manager, target) => Ok(WithItem { manager, target: Some(self.target(target)?) }),
            _ => Ok(WithItem { manager: item, target: None }),
        });
        let items = self.slice(items.collect::<Built<_>>()?);
        Ok(self.stmt(span, StmtKind::With { items, body, is_async }))
    }

    pub fn try_statement(
        self,
        span: Span,
        body: Block<'a>,
        handlers: Vec<(Handler<'a>, bool)>,
        otherwise: Block<'a>,
        finally: Block<'a>,
    ) -> Built<Statement<'a>> {
        let splits_groups = handlers.first().is_some_and(|(_, starred)| *starred);
        for (handler, starred) in &handlers {
            if *starred != splits_groups {
                return refuse(handler.span, "cannot have both 'except' and 'except*' on the same 'try'");
            }
            if let Some(jump) = starred.then(|| jump_out_of(handler.body, false)).flatten() {
                return refuse(jump, "'break', 'continue' and 'return' cannot appear in an except* block");
            }
        }
        let handlers: Vec<_> = handlers.into_iter().map(|(handler, _)| handler).collect();
        if handlers.is_empty() && (finally.is_empty() || !otherwise.is_empty()) {
            return refuse(span, "expected 'except' or 'finally' block");
        }
        if let Some(bare) = handlers.iter().rev().skip(1).find(|handler| handler.class.is_none()) {
            return refuse(bare.span, "default 'except:' must be last");
        }
        let parts = Try { body, handlers: self.slice(handlers), otherwise, finally, splits_groups };
        Ok(self.stmt(span, StmtKind::Try(self.arena.alloc(parts))))
    }
}

/// The first statement that would leave a block early.
fn jump_out_of(block: Block, in_loop: bool) -> Option<Span> {
    let within = |inner| jump_out_of(inner, in_loop);
    block.iter().find_map(|statement| match statement.kind {
        StmtKind::Return(_) => Some(statement.span),
        StmtKind::Break | StmtKind::Continue if !in_loop => Some(statement.span),
        StmtKind::If { branches, otherwise } => {
            branches.iter().map(|branch| branch.body).chain([otherwise]).find_map(within)
        }
        StmtKind::While { branch: &Branch { body, .. }, otherwise }
        | StmtKind::For(&Loop { body, otherwise, .. }) => {
            jump_out_of(body, true).or_else(|| within(otherwise))
        }
        StmtKind::Try(parts) => {
            let handlers = parts.handlers.iter().map(|handler| handler.body);
            handlers.chain([parts.body, parts.otherwise, parts.finally]).find_map(within)
        }
        StmtKind::With { body, .. } => within(body),
        StmtKind::Match { cases, .. } => cases.iter().map(|case| case.body).find_map(within),
        _ => None,
    })
}

fn is_single_target(target: Node) -> bool {
    matches!(target.kind, ExprKind::Name(_) | ExprKind::Attribute(..) | ExprKind::Subscript(..))
}

/// What an error calls an expression.
fn noun(expr: Node) -> &'static str {
    match expr.kind {
        ExprKind::None => "None",
        ExprKind::Bool(true) => "True",
        ExprKind::Bool(false) => "False",
        ExprKind::Int(_)
        | ExprKind::BigInt { .. }
        | ExprKind::Float(_)
        | ExprKind::Str(_)
        | ExprKind::Bytes(_) => "literal",
        ExprKind::Call(..) => "function call",
        ExprKind::Compare(..) => "comparison",
        ExprKind::Tuple(_) => "tuple",
        ExprKind::List(_) => "list",
        ExprKind::Starred(_) => "starred",
        _ => "expression",
    }
}
