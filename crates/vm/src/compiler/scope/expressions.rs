//! The names that expressions read and bind.

use alloc::format;

use tidegate_grammar::{
    Span,
    ast::{Argument, Clause, Comprehension, Expr, ExprKind, Function, Output, ParameterKind},
};

use super::{MODULE, ScopeKind, walk::Walk};
use crate::compiler::{CompileError, Res};

impl<'a> Walk<'a> {
    pub fn expression(&mut self, expr: &'a Expr<'a>) -> Res {
        let depth = self.depth;
        self.descend(expr.span)?;
        match expr.kind {
            ExprKind::Name(name) => self.name(name, expr.span),
            ExprKind::Binary(..) => self.operator_chain(expr)?,
            ExprKind::Tuple(items) | ExprKind::List(items) | ExprKind::Set(items) => {
                items.iter().try_for_each(|item| self.item(item))?;
            }
            ExprKind::Call(callee, arguments) => {
                // A method call is one level, so that long chains of them fit.
                self.expression(if let ExprKind::Attribute(object, _) = callee.kind {
                    object
                } else {
                    callee
                })?;
                self.arguments(arguments)?;
            }
            ExprKind::Lambda(function) => self.function(function)?,
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension, expr.span)?,
            _ => {
                self.placement(expr)?;
                expr.try_each_operand(&mut |operand| self.expression(operand))?;
            }
        }
        self.depth = depth;
        Ok(())
    }

    /// An expression in a place that admits `*`.
    fn item(&mut self, item: &'a Expr<'a>) -> Res {
        self.expression(if let ExprKind::Starred(inner) = item.kind { inner } else { item })
    }

    pub fn arguments(&mut self, arguments: &'a [Argument<'a>]) -> Res {
        arguments.iter().try_for_each(|argument| match *argument {
            Argument::Positional(value) => self.item(value),
            Argument::Keyword(_, value) | Argument::Keywords(value) => self.expression(value),
        })
    }

    fn name(&mut self, name: &'a str, span: Span) {
        self.read(name, span);
        self.scopes.reads_doc |= name == "__doc__";
        if let Some(receiver) = (name == "super").then(|| self.scopes.receiver(self.current)).flatten() {
            self.read("__class__", span);
            self.read(receiver, span);
        }
    }

    /// `a + b + c` leans left, and may be of any length: every walk goes down that side in a loop.
    fn operator_chain(&mut self, mut expr: &'a Expr<'a>) -> Res {
        while let ExprKind::Binary(_, left, right) = expr.kind {
            self.expression(right)?;
            expr = left;
        }
        self.expression(expr)
    }

    /// Notes the expressions that affect their scope, and refuses those that can't stand here.
    fn placement(&mut self, expr: &'a Expr<'a>) -> Res {
        let refuse = |message| Err(CompileError::syntax(expr.span, message));
        match (expr.kind, self.scope().kind) {
            (ExprKind::Starred(_), _) => refuse("can't use starred expression here"),
            (ExprKind::Imaginary(_), _) => {
                Err(CompileError::syntax(expr.span, "complex numbers are not supported")
                    .help("keep the real and imaginary parts in two floats"))
            }
            (ExprKind::As(..), _) => refuse("'as' belongs in `with`, `except`, `import` or `case`"),
            (ExprKind::Await(_), _) => self.suspends("await", expr.span),
            (ExprKind::Walrus(name, _), _) => self.walrus(name, expr.span),
            (ExprKind::Yield(_) | ExprKind::YieldFrom(_), ScopeKind::Module | ScopeKind::Class) => {
                refuse("'yield' outside function")
            }
            (
                ExprKind::Yield(_) | ExprKind::YieldFrom(_),
                ScopeKind::Comprehension | ScopeKind::Generator,
            ) => refuse("'yield' inside a comprehension"),
            (ExprKind::YieldFrom(_), _) if self.scope().may_await => {
                refuse("'yield from' inside async function")
            }
            (ExprKind::Yield(_) | ExprKind::YieldFrom(_), _) => {
                self.scope().yields = true;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// `:=` binds outside any comprehension that it stands in.
    fn walrus(&mut self, name: &'a str, span: Span) -> Res {
        let inner = self.current;
        self.read(name, span);
        while matches!(self.scope().kind, ScopeKind::Comprehension | ScopeKind::Generator) {
            if self.scope().names.contains_key(name) {
                let message =
                    format!("assignment expression cannot rebind comprehension iteration variable '{name}'");
                return Err(CompileError::syntax(span, message));
            }
            self.leave();
        }
        if self.current != inner && self.scope().kind == ScopeKind::Class {
            return Err(CompileError::syntax(
                span,
                "':=' within a comprehension cannot be used in a class body",
            ));
        }
        self.bind(name, span)?.into_iter().for_each(|variable| variable.volatile = true);
        self.current = inner;
        Ok(())
    }

    /// The target of an assignment or, with `deletes`, of a `del`.
    pub fn target(&mut self, target: &'a Expr<'a>, deletes: bool) -> Res {
        let depth = self.depth;
        self.descend(target.span)?;
        match target.kind {
            ExprKind::Name(name) if deletes => self.bind_deleted(name, target.span)?,
            ExprKind::Name(name) => self.bind(name, target.span).map(drop)?,
            ExprKind::Starred(inner) => self.target(inner, deletes)?,
            ExprKind::Tuple(items) | ExprKind::List(items) => {
                items.iter().try_for_each(|item| self.target(item, deletes))?
            }
            _ => self.expression(target)?,
        }
        self.depth = depth;
        Ok(())
    }

    fn comprehension(&mut self, comprehension: &'a Comprehension<'a>, span: Span) -> Res {
        if let Some(Clause::For { iterable, .. }) = comprehension.clauses.first() {
            self.expression(iterable)?;
        }
        let is_generator = matches!(comprehension.output, Output::Generator);
        self.enter(comprehension, if is_generator { ScopeKind::Generator } else { ScopeKind::Comprehension });
        if is_generator {
            // The parameter that brings the first iterator.
            self.add_variable(span)?;
        }
        for (index, clause) in comprehension.clauses.iter().enumerate() {
            self.descend(span)?;
            match *clause {
                Clause::If(test) => self.expression(test)?,
                Clause::For { target, iterable, is_async } => {
                    if is_async {
                        self.suspends("async for", span)?;
                    }
                    if index > 0 {
                        self.expression(iterable)?;
                    }
                    self.target(target, false)?;
                }
            }
        }
        if let Output::Dict { key } = comprehension.output {
            self.expression(key)?;
        }
        self.expression(comprehension.element)?;
        self.leave();
        Ok(())
    }

    pub fn function(&mut self, function: &'a Function<'a>) -> Res {
        self.descend(function.name.span)?;
        let defaults = function.parameters.iter().filter_map(|parameter| parameter.default);
        function.decorators.iter().copied().chain(defaults).try_for_each(|value| self.expression(value))?;
        let is_method = self.current != MODULE && self.scope().kind == ScopeKind::Class;
        self.enter(function, ScopeKind::Function);
        self.scope().may_await = function.is_async;
        let first =
            function.parameters.first().filter(|first| is_method && first.kind <= ParameterKind::Positional);
        self.scope().receiver = first.map(|first| first.name.text);
        for parameter in function.parameters {
            self.bind(parameter.name.text, parameter.name.span)?;
        }
        let in_loop = core::mem::replace(&mut self.in_loop, false);
        self.block(function.body)?;
        self.in_loop = in_loop;
        self.leave();
        Ok(())
    }
}
