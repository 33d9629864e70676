//! Source text to register bytecode.
//!
//! `scope` walks the tree once to learn where each name lives, and refuses what is misplaced or nested too
//! deeply, so that later walks may recurse freely. `emit` then writes the code in one pass.

mod disassemble;
mod emit;
mod error;
mod imports;
pub(crate) mod names;
pub(crate) mod scope;

pub use disassemble::disassemble;
pub use error::CompileError;
pub use names::modules;
use tidegate_capability::{Limit, Limits};
use tidegate_grammar::{Arena, Span, ast::Block};

use self::scope::Scopes;
use crate::bytecode::Program;

type Res<T = ()> = Result<T, CompileError>;

/// Compiles a script.
pub fn compile(source: &str, limits: &Limits) -> Result<Program, CompileError> {
    with_tree(source, limits, |tree| {
        imports::verify(&tree.scopes.imports).and_then(|()| emit::program(tree, None))
    })
}

/// Compiles a module of the prelude. Unlike a script's, its code tracks the labels that decide its branches.
pub fn compile_prelude(module: &'static str, source: &'static str) -> Result<Program, CompileError> {
    let arena = Arena::with_capacity(source.len() * 8);
    Tree::parse(source, &arena, Limits::default().source_nesting)
        .and_then(|tree| emit::program(&tree, Some(module)))
        .map_err(|error| error.locate(source))
}

/// Whether more lines could turn `source` into a script: it ends inside a bracket, a string or a statement.
pub fn is_unfinished(source: &str) -> bool {
    with_tree(source, &Limits::default(), |_| Ok(())).is_err_and(|error| error.is_unfinished())
}

/// A parsed source, with its names resolved.
pub(crate) struct Tree<'a> {
    pub source: &'a str,
    pub arena: &'a Arena,
    pub body: Block<'a>,
    pub scopes: Scopes<'a>,
}

impl<'a> Tree<'a> {
    pub(crate) fn parse(source: &'a str, arena: &'a Arena, nesting: usize) -> Res<Self> {
        let nesting = nesting.min(scope::MAX_DEPTH);
        let body = tidegate_grammar::parse(source, arena, nesting)?;
        Ok(Self { source, arena, body, scopes: Scopes::of(body, source, nesting)? })
    }
}

/// Cleans, parses and checks a script, and lends its tree to `read`.
pub(crate) fn with_tree<T>(source: &str, limits: &Limits, read: impl FnOnce(&Tree) -> Res<T>) -> Res<T> {
    if source.len() > limits.source_size {
        return Err(CompileError::past(
            Limit::SourceSize,
            Span::default(),
            limits.explain(Limit::SourceSize),
        ));
    }
    let source = tidegate_grammar::clean(source);
    let arena = Arena::new();
    Tree::parse(&source, &arena, limits.source_nesting)
        .and_then(|tree| read(&tree))
        .map_err(|error| error.locate(&source))
}
