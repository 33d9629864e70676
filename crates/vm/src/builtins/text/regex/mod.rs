//! Regular expressions with Python's syntax and semantics.
//!
//! A pattern is parsed into a tree, compiled into a small program, and run by a backtracker whose time and
//! memory are metered. Nothing here knows about script values; `super::re` is the module that scripts see.

mod compile;
mod escapes;
mod matcher;
mod parse;
mod search;
mod set;
mod template;
mod tree;

use alloc::string::String;
use alloc::vec::Vec;

pub use escapes::control;
pub use matcher::{Registers, UNSET};
pub use search::{Anchor, Searcher};
pub use set::char_at;
pub use template::{Piece, Template, TemplateError};

/// The values of Python's `re.IGNORECASE` and its siblings.
pub mod flag {
    pub const IGNORECASE: u32 = 2;
    pub const LOCALE: u32 = 4;
    pub const MULTILINE: u32 = 8;
    pub const DOTALL: u32 = 16;
    pub const UNICODE: u32 = 32;
    pub const VERBOSE: u32 = 64;
    pub const ASCII: u32 = 256;
}

/// Why a pattern or a template was refused.
#[derive(Debug)]
pub struct SyntaxError {
    pub message: String,
    /// Counted in characters. Faults of the whole pattern have none.
    pub position: Option<usize>,
}

/// A compiled pattern.
pub struct Regex {
    /// The pattern's text. For a bytes pattern, each character stands for one byte.
    pub source: String,
    /// The flags that were passed, with those written at the start of the pattern.
    pub flags: u32,
    /// Whether it matches `str`, as UTF-8, and not bytes.
    pub is_text: bool,
    /// The number of capturing groups, without the whole match.
    pub groups: usize,
    pub names: GroupNames,
    program: compile::Program,
    start: search::Start,
}

/// Each named group's number.
pub type GroupNames = alloc::collections::BTreeMap<String, usize>;

impl Regex {
    /// Bytes of memory, and units of work, that compiling may need for each character of a pattern.
    pub const COST_PER_CHAR: usize = 400;

    pub fn new(source: &str, flags: u32, is_text: bool) -> Result<Regex, SyntaxError> {
        let chars: Vec<char> = source.chars().collect();
        let tree = parse::parse(&chars, flags, is_text)?;
        let program = compile::compile(&tree, is_text);
        let start = search::Start::choose(&tree, &program);
        let parse::Tree { flags, groups, names, .. } = tree;
        Ok(Regex { source: source.into(), flags, is_text, groups, names, program, start })
    }

    /// Roughly the memory that it holds.
    pub fn size(&self) -> usize {
        size_of::<Regex>() + self.source.len() * 2 + self.program.size()
    }
}
