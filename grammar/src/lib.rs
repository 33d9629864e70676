//! Tidegate's lexer, parser and syntax tree. Internal: depend on `tidegate` instead.
//!
//! Text goes through [`clean`], then [`parse`]. The parser keeps its stack on the heap and the tree lives
//! in an [`Arena`], so neither parsing nor dropping recurses further than brackets nest. A chain of
//! operators or attributes can still make a deep tree: whoever walks it bounds the depth.

#![no_std]

extern crate alloc;

pub mod ast;
mod build;
mod error;
mod explain;
mod lexer;
mod literal;
mod source;

lalrpop_util::lalrpop_mod!(
    #[allow(unused_imports, clippy::all, clippy::restriction, reason = "generated")]
    python
);

pub use bumpalo::Bump as Arena;
pub use error::{ErrorKind, SyntaxError};
pub use lexer::{Kind, MAX_TOKENS, Token, tokenize};
pub use literal::character_named;
pub use source::{Span, clean};

/// Parses a script that has been through [`clean`].
///
/// Brackets and blocks may each nest `max_nesting` deep.
pub fn parse<'a>(
    source: &'a str,
    arena: &'a Arena,
    max_nesting: usize,
) -> Result<ast::Block<'a>, SyntaxError> {
    parse_tokens(build::Builder { source, arena, surrogate: None }, &tokenize(source, max_nesting)?)
}

/// Parses the tokens of a file that is to be read and never run. Half of a surrogate pair becomes U+FFFD.
pub fn parse_for_reading<'a>(
    source: &'a str,
    tokens: &[Token],
    arena: &'a Arena,
) -> Result<ast::Block<'a>, SyntaxError> {
    parse_tokens(build::Builder { source, arena, surrogate: Some(char::REPLACEMENT_CHARACTER) }, tokens)
}

fn parse_tokens<'a>(builder: build::Builder<'a>, tokens: &[Token]) -> Result<ast::Block<'a>, SyntaxError> {
    // The parser's locations are indices into `tokens`, so that an error can look at its neighbours.
    let numbered = tokens.iter().zip(0..).map(|(token, index)| (index, *token, index));
    python::ModuleParser::new()
        .parse(builder, numbered)
        .map_err(|error| explain::explain(error, tokens, builder.source))
}
