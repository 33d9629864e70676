//! The kinds of token.

use logos::Logos;

use crate::{
    Span,
    ast::{BinaryOp, CompareOp, Conversion},
};

/// A token holds no text: the parser reads that from the source, by the span.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

/// What a token is.
///
/// Each pattern repeats only single ASCII classes. Logos makes a call for each step of any other
/// repetition, which in a debug build lets one long token overflow the stack.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\x0c]+")]
#[rustfmt::skip]
pub enum Kind {
    #[regex("[A-Za-z_][A-Za-z0-9_]*")] Name,
    #[regex("[0-9][0-9_]*|0[xXoObB][0-9A-Za-z_]*")] Int,
    #[regex(r"([0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)([eE][+-]?[0-9][0-9_]*)?")]
    #[regex(r"([0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*|[0-9][0-9_]*)([eE][+-]?[0-9][0-9_]*)?[jJ]")]
    #[regex("[0-9][0-9_]*[eE][+-]?[0-9][0-9_]*")] Float,
    /// Logos finds the prefix and the first quote, and `strings` the rest.
    #[regex(r#"([uUrRbBfF]|[rR][bBfF]|[bBfF][rR])?["']"#)] String,

    #[token("False")] False,
    #[token("None")] None,
    #[token("True")] True,
    #[token("and")] And,
    #[token("as")] As,
    #[token("assert")] Assert,
    #[token("async")] Async,
    #[token("await")] Await,
    #[token("break")] Break,
    #[token("class")] Class,
    #[token("continue")] Continue,
    #[token("def")] Def,
    #[token("del")] Del,
    #[token("elif")] Elif,
    #[token("else")] Else,
    #[token("except")] Except,
    #[token("finally")] Finally,
    #[token("for")] For,
    #[token("from")] From,
    #[token("global")] Global,
    #[token("if")] If,
    #[token("import")] Import,
    #[token("in")] In,
    #[token("lambda")] Lambda,
    #[token("nonlocal")] Nonlocal,
    #[token("not")] Not,
    #[token("or")] Or,
    #[token("pass")] Pass,
    #[token("raise")] Raise,
    #[token("return")] Return,
    #[token("try")] Try,
    #[token("while")] While,
    #[token("with")] With,
    #[token("yield")] Yield,

    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token(",")] Comma,
    #[token(":")] Colon,
    #[token(";")] Semicolon,
    #[token(".")] Dot,
    #[token("...")] Ellipsis,
    #[token("=")] Equals,
    #[token(":=")] Walrus,
    #[token("->")] Arrow,
    #[token("~")] Tilde,
    #[token("!")] Bang,

    #[token("+", |_| BinaryOp::Add)]
    #[token("-", |_| BinaryOp::Sub)]
    #[token("*", |_| BinaryOp::Mul)]
    #[token("/", |_| BinaryOp::Div)]
    #[token("//", |_| BinaryOp::FloorDiv)]
    #[token("%", |_| BinaryOp::Mod)]
    #[token("**", |_| BinaryOp::Pow)]
    #[token("@", |_| BinaryOp::MatMul)]
    #[token("<<", |_| BinaryOp::Shl)]
    #[token(">>", |_| BinaryOp::Shr)]
    #[token("&", |_| BinaryOp::And)]
    #[token("|", |_| BinaryOp::Or)]
    #[token("^", |_| BinaryOp::Xor)]
    Operator(BinaryOp),

    #[token("+=", |_| BinaryOp::Add)]
    #[token("-=", |_| BinaryOp::Sub)]
    #[token("*=", |_| BinaryOp::Mul)]
    #[token("/=", |_| BinaryOp::Div)]
    #[token("//=", |_| BinaryOp::FloorDiv)]
    #[token("%=", |_| BinaryOp::Mod)]
    #[token("**=", |_| BinaryOp::Pow)]
    #[token("@=", |_| BinaryOp::MatMul)]
    #[token("<<=", |_| BinaryOp::Shl)]
    #[token(">>=", |_| BinaryOp::Shr)]
    #[token("&=", |_| BinaryOp::And)]
    #[token("|=", |_| BinaryOp::Or)]
    #[token("^=", |_| BinaryOp::Xor)]
    Augmented(BinaryOp),

    /// `is not` and `not in` are one token each. A lone `in` is not here, because `for` uses it too.
    #[token("==", |_| CompareOp::Eq)]
    #[token("!=", |_| CompareOp::Ne)]
    #[token("<", |_| CompareOp::Lt)]
    #[token("<=", |_| CompareOp::Le)]
    #[token(">", |_| CompareOp::Gt)]
    #[token(">=", |_| CompareOp::Ge)]
    #[token("is", |_| CompareOp::Is)]
    Compare(CompareOp),

    #[token("\n")] Newline,
    /// Never reaches the parser.
    #[token("#")] Comment,
    /// Never reaches the parser.
    #[token("\\\n")] Continuation,

    // The layers above logos make the rest.
    Indent,
    Dedent,
    Match,
    Case,
    /// The `type` that starts an alias.
    Type,
    /// The `if` that follows a pattern.
    Guard,
    FStringStart,
    /// Whether it is raw.
    FStringText(bool),
    FStringEnd,
    FieldStart,
    /// Follows the expression of every field. Its span is empty, or a `=` and the spaces after it.
    FieldFormat(Conversion),
    FieldEnd,
}
