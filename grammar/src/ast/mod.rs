//! The syntax tree. Nodes borrow from the source and from the arena, and are `Copy`.

mod expression;
mod operator;
mod pattern;
mod statement;

pub use expression::{
    Argument, Clause, Comprehension, Conversion, Entry, Expr, ExprKind, Exprs, Output, Piece,
};
pub use operator::{BinaryOp, CompareOp, LogicalOp, UnaryOp};
pub use pattern::{Pattern, PatternKind};
pub use statement::{
    Alias, Block, Branch, Case, Class, Function, Handler, Ident, Loop, Parameter, ParameterKind, Stmt,
    StmtKind, Try, TypeAlias, WithItem,
};
