//! Statements and definitions.

use super::{Argument, BinaryOp, Expr, ExprKind, Exprs, Pattern};
use crate::Span;

pub type Block<'a> = &'a [&'a Stmt<'a>];

#[derive(Clone, Copy, Debug)]
pub struct Stmt<'a> {
    pub kind: StmtKind<'a>,
    /// Of a compound statement, only the start of its first line.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
#[rustfmt::skip]
pub enum StmtKind<'a> {
    Expr(&'a Expr<'a>),
    Assign { targets: Exprs<'a>, value: &'a Expr<'a> },
    Augmented { target: &'a Expr<'a>, op: BinaryOp, value: &'a Expr<'a> },
    Annotated { target: &'a Expr<'a>, annotation: &'a Expr<'a>, value: Option<&'a Expr<'a>> },
    TypeAlias(&'a TypeAlias<'a>),
    Delete(&'a Expr<'a>),
    Pass,
    Break,
    Continue,
    Return(Option<&'a Expr<'a>>),
    Raise { exception: Option<&'a Expr<'a>>, cause: Option<&'a Expr<'a>> },
    Assert { test: &'a Expr<'a>, message: Option<&'a Expr<'a>> },
    Global(&'a [Ident<'a>]),
    Nonlocal(&'a [Ident<'a>]),
    Import(&'a [Alias<'a>]),
    /// No names stands for `*`. The module's name keeps the dots of a relative import.
    ImportFrom { module: &'a Ident<'a>, names: &'a [Alias<'a>] },
    /// The `if` and each `elif`.
    If { branches: &'a [Branch<'a>], otherwise: Block<'a> },
    While { branch: &'a Branch<'a>, otherwise: Block<'a> },
    For(&'a Loop<'a>),
    Try(&'a Try<'a>),
    With { items: &'a [WithItem<'a>], body: Block<'a>, is_async: bool },
    Match { subject: &'a Expr<'a>, cases: &'a [Case<'a>] },
    Function(&'a Function<'a>),
    Class(&'a Class<'a>),
}

/// A name, dotted if it is a module's, with its place.
#[derive(Clone, Copy, Debug)]
pub struct Ident<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// `name` or `name as rename` in an import.
#[derive(Clone, Copy, Debug)]
pub struct Alias<'a> {
    pub name: Ident<'a>,
    pub rename: Option<&'a str>,
}

impl<'a> Alias<'a> {
    /// The variable that the import binds.
    pub fn bound(&self) -> &'a str {
        self.rename.or(self.name.text.split('.').next()).unwrap_or(self.name.text)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Branch<'a> {
    pub test: &'a Expr<'a>,
    pub body: Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Loop<'a> {
    pub target: &'a Expr<'a>,
    pub iterable: &'a Expr<'a>,
    pub body: Block<'a>,
    pub otherwise: Block<'a>,
    pub is_async: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Try<'a> {
    pub body: Block<'a>,
    pub handlers: &'a [Handler<'a>],
    pub otherwise: Block<'a>,
    pub finally: Block<'a>,
    /// Whether the handlers are `except*`.
    pub splits_groups: bool,
}

/// `type Name[parameters] = value`.
#[derive(Clone, Copy, Debug)]
pub struct TypeAlias<'a> {
    pub name: Ident<'a>,
    pub type_parameters: &'a [Parameter<'a>],
    pub value: &'a Expr<'a>,
}

/// An `except` clause.
#[derive(Clone, Copy, Debug)]
pub struct Handler<'a> {
    pub class: Option<&'a Expr<'a>>,
    pub name: Option<&'a str>,
    pub body: Block<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct WithItem<'a> {
    pub manager: &'a Expr<'a>,
    pub target: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    pub pattern: Pattern<'a>,
    pub guard: Option<&'a Expr<'a>>,
    pub body: Block<'a>,
}

/// A `def` or a lambda. Its annotations and type parameters are never evaluated.
#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub name: Ident<'a>,
    pub decorators: Exprs<'a>,
    /// In the order of [`ParameterKind`].
    pub parameters: &'a [Parameter<'a>],
    pub type_parameters: &'a [Parameter<'a>],
    pub returns: Option<&'a Expr<'a>>,
    pub body: Block<'a>,
    pub is_async: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    pub name: Ident<'a>,
    pub kind: ParameterKind,
    /// Of a type parameter, its bound.
    pub annotation: Option<&'a Expr<'a>>,
    pub default: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ParameterKind {
    PositionalOnly,
    Positional,
    KeywordOnly,
    /// `*args`.
    Rest,
    /// `**kwargs`.
    Keywords,
}

#[derive(Clone, Copy, Debug)]
pub struct Class<'a> {
    pub name: Ident<'a>,
    pub decorators: Exprs<'a>,
    pub type_parameters: &'a [Parameter<'a>],
    pub arguments: &'a [Argument<'a>],
    pub body: Block<'a>,
}

impl<'a> Stmt<'a> {
    /// The text of a statement that is only a string, as a docstring is.
    pub fn as_string(&self) -> Option<&'a str> {
        match self.kind {
            StmtKind::Expr(Expr { kind: ExprKind::Str(text), .. }) => Some(text),
            _ => None,
        }
    }
}
