//! The names that statements bind, and the statements that can't stand where they do.

use alloc::vec::Vec;

use tidegate_grammar::{
    Span,
    ast::{Alias, Argument, Block, Branch, Case, Class, Expr, ExprKind, Loop, Stmt, StmtKind, Try, WithItem},
};

use super::{MODULE, ScopeKind, walk::Walk};
use crate::compiler::{CompileError, Res};

/// An `except` clause, or a `suppress`, that names one of these catches a failed import.
const CATCHES_IMPORTS: [&str; 4] = ["ImportError", "ModuleNotFoundError", "Exception", "BaseException"];
/// An `if` that tests one of these picks imports by interpreter, so some of them are never reached.
const PICKS_IMPORTS: [&str; 4] = ["TYPE_CHECKING", "version_info", "platform", "os.name"];

impl<'a> Walk<'a> {
    pub fn block(&mut self, block: Block<'a>) -> Res {
        let (depth, imports_guarded) = (self.depth, self.imports_guarded);
        for statement in block {
            self.descend(statement.span)?;
            self.statement(statement)?;
            (self.depth, self.imports_guarded) = (depth, imports_guarded);
        }
        Ok(())
    }

    fn statement(&mut self, statement: &'a Stmt<'a>) -> Res {
        let span = statement.span;
        match statement.kind {
            StmtKind::If { branches, otherwise } => self.if_statement(branches, otherwise),
            StmtKind::While { branch, otherwise } => {
                self.expression(branch.test).and_then(|()| self.loop_blocks(branch.body, otherwise))
            }
            StmtKind::For(parts) => self.for_statement(parts, span),
            StmtKind::Try(parts) => self.try_statement(parts),
            StmtKind::With { items, body, is_async } => self.with(items, body, is_async, span),
            StmtKind::Match { subject, cases } => {
                self.expression(subject).and_then(|()| cases.iter().try_for_each(|case| self.case(case)))
            }
            StmtKind::Function(function) => {
                self.function(function).and_then(|()| self.bind(function.name.text, span).map(drop))
            }
            StmtKind::Class(class) => self.class(class),
            _ => self.simple_statement(statement),
        }
    }

    fn simple_statement(&mut self, statement: &'a Stmt<'a>) -> Res {
        let span = statement.span;
        match statement.kind {
            StmtKind::Expr(value) => self.expression(value),
            StmtKind::Assign { targets, value } => self
                .expression(value)
                .and_then(|()| targets.iter().try_for_each(|target| self.target(target, false))),
            StmtKind::Augmented { target, value, .. } => {
                self.target(target, false).and_then(|()| self.expression(value))
            }
            StmtKind::Annotated { target, value, .. } => {
                self.optional([value]).and_then(|()| self.target(target, false))
            }
            StmtKind::TypeAlias(alias) => {
                self.optional([alias.type_parameters.is_empty().then_some(alias.value)])?;
                self.bind(alias.name.text, alias.name.span).map(drop)
            }
            StmtKind::Delete(target) => self.target(target, true),
            StmtKind::Break if !self.in_loop => Err(CompileError::syntax(span, "'break' outside loop")),
            StmtKind::Continue if !self.in_loop => {
                Err(CompileError::syntax(span, "'continue' not properly in loop"))
            }
            StmtKind::Return(_) if self.scope().kind != ScopeKind::Function => {
                Err(CompileError::syntax(span, "'return' outside function")
                    .help("the last expression is the script's value, and sys.exit() ends it early"))
            }
            StmtKind::Return(value) => self.optional([value]),
            StmtKind::Raise { exception, cause } => self.optional([exception, cause]),
            StmtKind::Assert { test, message } => self.optional([Some(test), message]),
            StmtKind::Global(names) => names.iter().try_for_each(|name| self.declare_global(name)),
            StmtKind::Nonlocal(names) => names.iter().try_for_each(|name| self.declare_nonlocal(name)),
            StmtKind::ImportFrom { module, .. } if module.text.starts_with('.') => {
                Err(CompileError::syntax(module.span, "relative imports are not supported")
                    .help("a script is one file: define what you need in it"))
            }
            StmtKind::ImportFrom { names: [], .. } if self.current != MODULE => {
                Err(CompileError::syntax(span, "import * only allowed at module level"))
            }
            StmtKind::Import(names) | StmtKind::ImportFrom { names, .. } => self.import(statement, names),
            _ => Ok(()),
        }
    }

    fn optional<const N: usize>(&mut self, values: [Option<&'a Expr<'a>>; N]) -> Res {
        values.into_iter().flatten().try_for_each(|value| self.expression(value))
    }

    fn import(&mut self, statement: &'a Stmt<'a>, names: &'a [Alias<'a>]) -> Res {
        if !self.imports_guarded {
            self.scopes.imports.push(statement);
        }
        names.iter().try_for_each(|alias| self.bind(alias.bound(), alias.name.span).map(drop))
    }

    fn mentions(&self, expr: &Expr, words: [&str; 4]) -> bool {
        let text = expr.span.text(self.source);
        words.iter().any(|word| text.contains(word))
    }

    fn if_statement(&mut self, branches: &'a [Branch<'a>], otherwise: Block<'a>) -> Res {
        let imports = self.scopes.imports.len();
        for branch in branches {
            self.expression(branch.test)?;
            self.block(branch.body)?;
        }
        self.block(otherwise)?;
        if self.scopes.imports.len() > imports
            && branches.iter().any(|branch| self.mentions(branch.test, PICKS_IMPORTS))
        {
            self.scopes.imports.truncate(imports);
        }
        Ok(())
    }

    fn for_statement(&mut self, parts: &'a Loop<'a>, span: Span) -> Res {
        if parts.is_async {
            self.suspends("async for", span)?;
        }
        self.expression(parts.iterable)?;
        self.target(parts.target, false)?;
        self.loop_blocks(parts.body, parts.otherwise)
    }

    fn loop_blocks(&mut self, body: Block<'a>, otherwise: Block<'a>) -> Res {
        self.depth += 1;
        let in_loop = core::mem::replace(&mut self.in_loop, true);
        self.block(body)?;
        self.in_loop = in_loop;
        self.block(otherwise)
    }

    fn try_statement(&mut self, parts: &'a Try<'a>) -> Res {
        self.depth += 1;
        let outer = self.imports_guarded;
        // The handlers count as guarded too: they hold the fallback imports.
        self.imports_guarded |= parts
            .handlers
            .iter()
            .any(|handler| handler.class.is_none_or(|class| self.mentions(class, CATCHES_IMPORTS)));
        self.block(parts.body)?;
        for handler in parts.handlers {
            self.optional([handler.class])?;
            handler.name.map_or(Ok(()), |name| self.bind_deleted(name, handler.span))?;
            self.block(handler.body)?;
        }
        self.block(parts.otherwise)?;
        self.imports_guarded = outer;
        self.block(parts.finally)
    }

    fn with(&mut self, items: &'a [WithItem<'a>], body: Block<'a>, is_async: bool, span: Span) -> Res {
        if is_async {
            self.suspends("async with", span)?;
        }
        for item in items {
            self.descend(item.manager.span)?;
            self.expression(item.manager)?;
            item.target.map_or(Ok(()), |target| self.target(target, false))?;
            self.imports_guarded |= self.mentions(item.manager, CATCHES_IMPORTS);
        }
        self.block(body)
    }

    fn case(&mut self, case: &'a Case<'a>) -> Res {
        let (mut values, mut names) = (Vec::new(), Vec::new());
        case.pattern.each_expression(&mut |value| values.push(value));
        case.pattern.each_capture(&mut |name| names.push(name));
        values.into_iter().chain(case.guard).try_for_each(|value| self.expression(value))?;
        names.into_iter().try_for_each(|name| self.bind(name, case.pattern.span).map(drop))?;
        self.block(case.body)
    }

    fn class(&mut self, class: &'a Class<'a>) -> Res {
        self.depth += 1;
        class.decorators.iter().try_for_each(|decorator| self.expression(decorator))?;
        self.arguments(class.arguments)?;
        for argument in class.arguments {
            if let Argument::Keyword("metaclass", value) = argument
                && !matches!(value.kind, ExprKind::Name("ABCMeta") | ExprKind::Attribute(_, "ABCMeta"))
            {
                let error = CompileError::syntax(value.span, "metaclasses are not supported");
                return Err(error.help("use __init_subclass__, __new__ or a class decorator"));
            }
        }
        self.enter(class, ScopeKind::Class);
        self.add_variable(class.name.span)?;
        let in_loop = core::mem::replace(&mut self.in_loop, false);
        self.block(class.body)?;
        self.in_loop = in_loop;
        self.leave();
        self.bind(class.name.text, class.name.span).map(drop)
    }
}
