//! Statements.

use tidegate_grammar::{
    Span,
    ast::{Alias, Block, Branch, Ident, Stmt, StmtKind, TypeAlias},
};

use super::{Emitter, Node, constants::Literal, unwinding::Exit};
use crate::{
    bytecode::{Instr, Operand},
    compiler::Res,
};

impl<'a> Emitter<'_, 'a> {
    pub(super) fn block(&mut self, block: Block<'a>) -> Res {
        let top = self.frame.top;
        for statement in block {
            self.frame.span = statement.span;
            self.statement(statement)?;
            self.ensure_room()?;
            self.frame.top = top;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &'a Stmt<'a>) -> Res {
        let span = statement.span;
        match statement.kind {
            StmtKind::Expr(value) if Literal::of(value).is_some() => Ok(()),
            StmtKind::Expr(value) => self.operand(value).map(drop),
            StmtKind::Assign { targets, value } => self.assign(targets, value),
            StmtKind::Augmented { target, op, value } => self.augment(target, op, value, span),
            StmtKind::Annotated { target, value, .. } => {
                value.map_or(Ok(()), |value| self.assign(&[target], value))
            }
            StmtKind::TypeAlias(alias) => self.type_alias(alias),
            StmtKind::Delete(target) => self.delete(target),
            StmtKind::Pass | StmtKind::Global(_) | StmtKind::Nonlocal(_) => Ok(()),
            StmtKind::Break => self.leave(Exit::Break),
            StmtKind::Continue => self.leave(Exit::Continue),
            StmtKind::Return(value) => self.return_statement(value, span),
            StmtKind::Raise { exception, cause } => self.raise(exception, cause, span),
            StmtKind::Assert { test, message } => self.assert(test, message, span),
            StmtKind::Import(modules) => modules.iter().try_for_each(|module| self.import(module)),
            StmtKind::ImportFrom { module, names } => self.import_from(module, names),
            StmtKind::If { branches, otherwise } => self.if_statement(branches, otherwise),
            StmtKind::While { branch, otherwise } => self.while_statement(branch, otherwise),
            StmtKind::For(parts) => self.for_statement(parts),
            StmtKind::Try(parts) => self.try_statement(parts),
            StmtKind::With { items, body, is_async } => self.with(items, body, is_async),
            StmtKind::Match { subject, cases } => self.match_statement(subject, cases),
            StmtKind::Function(function) => {
                self.define(function.name, function.decorators, &|this, dst| this.function(function, dst))
            }
            StmtKind::Class(class) => {
                self.define(class.name, class.decorators, &|this, dst| this.class(class, dst))
            }
        }
    }

    pub(super) fn return_statement(&mut self, value: Option<Node<'a>>, span: Span) -> Res {
        let value = self.optional(value)?;
        self.frame.span = span;
        self.leave(Exit::Return(value))
    }

    /// The alias is its value. If that is generic, or names what is not defined yet, it is a stand-in.
    fn type_alias(&mut self, alias: &TypeAlias<'a>) -> Res {
        let (dst, done) = (self.frame.temporary()?, self.frame.label());
        let mut failure = self.none();
        if alias.type_parameters.is_empty() {
            let protected = self.frame.protect();
            self.evaluate(alias.value, dst)?;
            let end = self.frame.here();
            self.frame.jump(done);
            self.frame.catch(protected, end, dst);
            failure = Operand::Reg(dst);
        }
        let arguments = [self.text(alias.name.text), failure];
        let stand_in = self.call_private("_syntax", "unevaluated_alias", &arguments)?;
        self.frame.copy(dst, Operand::Reg(stand_in));
        self.frame.place(done);
        self.store_name(alias.name.text, Operand::Reg(dst), alias.name.span)
    }

    fn raise(&mut self, exception: Option<Node<'a>>, cause: Option<Node<'a>>, span: Span) -> Res {
        let exception = exception.map(|value| self.register(value)).transpose()?;
        let cause = cause.map(|value| self.register(value)).transpose()?;
        exception.into_iter().for_each(|reg| self.stamp(reg));
        self.emit(span, Instr::Raise { exception, cause });
        Ok(())
    }

    fn assert(&mut self, test: Node<'a>, message: Option<Node<'a>>, span: Span) -> Res {
        let holds = self.frame.label();
        self.branch(test, true, holds)?;
        let message = message.map(|message| self.operand(message)).transpose()?;
        self.frame.span = span;
        let error = self.call_private("builtins", "AssertionError", message.as_slice())?;
        self.stamp(error);
        self.frame.push(Instr::Raise { exception: Some(error), cause: None });
        self.frame.place(holds);
        Ok(())
    }

    fn if_statement(&mut self, branches: &[Branch<'a>], otherwise: Block<'a>) -> Res {
        let end = self.frame.label();
        for (index, branch) in branches.iter().enumerate() {
            let next = self.frame.label();
            self.branch(branch.test, false, next)?;
            self.block(branch.body)?;
            if index + 1 < branches.len() || !otherwise.is_empty() {
                self.frame.jump(end);
            }
            self.frame.place(next);
        }
        self.block(otherwise)?;
        self.frame.place(end);
        Ok(())
    }

    fn import(&mut self, alias: &Alias<'a>) -> Res {
        let (dst, span) = (self.frame.temporary()?, alias.name.span);
        let module = self.name(alias.name.text);
        self.emit(span, Instr::Import { dst, module });
        if alias.rename.is_none() && alias.bound() != alias.name.text {
            let module = self.name(alias.bound());
            self.emit(span, Instr::Import { dst, module });
        }
        self.store_name(alias.bound(), Operand::Reg(dst), span).map(|()| self.frame.top = dst)
    }

    fn import_from(&mut self, from: &Ident<'a>, names: &[Alias<'a>]) -> Res {
        // Every feature is either always on, or about annotations, which are never evaluated.
        if from.text == "__future__" {
            return Ok(());
        }
        let (module, dst) = (self.frame.temporary()?, self.frame.temporary()?);
        let name = self.name(from.text);
        self.emit(from.span, Instr::Import { dst: module, module: name });
        if names.is_empty() {
            self.frame.push(Instr::ImportAll { module });
        }
        for alias in names {
            let name = self.name(alias.name.text);
            self.emit(alias.name.span, Instr::ImportFrom { dst, module, name });
            self.store_name(alias.bound(), Operand::Reg(dst), alias.name.span)?;
        }
        Ok(())
    }
}
