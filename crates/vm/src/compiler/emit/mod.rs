//! Writes the bytecode of a tree whose scopes are known.
//!
//! A function's variables take its first registers, and temporary values stack above them. Code that puts
//! an expression in a variable's register writes it only with its last instruction, so the expression may
//! read the old value, and an exception leaves it alone.

mod assignment;
mod by_fields;
mod call;
mod class;
mod comprehension;
mod condition;
mod constants;
mod display;
mod expression;
mod fold;
mod frame;
mod function;
mod loops;
mod pattern;
mod statement;
mod unwinding;
mod variables;

use alloc::{collections::BTreeMap, format, string::String, vec, vec::Vec};

use tidegate_capability::Limit;
use tidegate_grammar::{
    Span,
    ast::{Expr, StmtKind},
};

use self::frame::Frame;
use super::{
    CompileError, Res, Tree,
    scope::{MODULE, ScopeId, Scopes},
};
use crate::bytecode::{CodeKind, Const, Instr, Name, Program, Reg, Target};

type Node<'a> = &'a Expr<'a>;

/// The most instructions in one program. A few tokens, as in `with a, b:`, can stand for dozens.
const MAX_INSTRUCTIONS: usize = 400_000;
/// What a function's own record weighs, in instructions.
const FUNCTION_WEIGHT: usize = 16;

struct Emitter<'t, 'a> {
    tree: &'t Tree<'a>,
    scopes: &'t Scopes<'a>,
    program: Program,
    names: BTreeMap<&'a str, Name>,
    constants: BTreeMap<constants::Literal<'a>, Const>,
    /// The offset of each line break.
    line_ends: Vec<u32>,
    /// The register of each variable, in its own frame.
    registers: Vec<Reg>,
    frame: Frame<'a>,
    /// The frames around `frame`, kept off the native stack.
    outer_frames: Vec<Frame<'a>>,
    /// The instructions of all frames but `frame`, finished or not.
    written_elsewhere: usize,
    scope: ScopeId,
    /// What comes before the name of a function or class that is defined here, in its qualified name.
    qualifier: String,
    /// The name of the nearest class, for private attributes, and the register of its namespace.
    class: Option<(&'a str, Reg)>,
    /// How many folds the code that is being written is inside.
    folds: u8,
    /// The instructions with which the latest fold does its builtin's part.
    fold_step: core::ops::Range<Target>,
}

pub(super) fn program(tree: &Tree, module: Option<&'static str>) -> Res<Program> {
    let mut emitter = Emitter {
        tree,
        scopes: &tree.scopes,
        program: Program { source: tree.source.into(), module, ..Program::default() },
        names: BTreeMap::new(),
        constants: BTreeMap::new(),
        line_ends: memchr::memchr_iter(b'\n', tree.source.as_bytes()).map(|offset| offset as u32).collect(),
        registers: vec![0; tree.scopes.variables.len()],
        frame: Frame::default(),
        outer_frames: Vec::new(),
        written_elsewhere: 0,
        scope: MODULE,
        qualifier: String::new(),
        class: None,
        folds: 0,
        fold_step: 0..0,
    };
    emitter.top_level()?;
    Ok(emitter.program)
}

impl Emitter<'_, '_> {
    fn top_level(&mut self) -> Res {
        let awaits = self.scopes.scopes[MODULE].awaits;
        let code = &mut self.frame.code;
        (code.name, code.qualified_name) = ("<module>".into(), "<module>".into());
        (code.kind, code.is_async) = (if awaits { CodeKind::Coroutine } else { CodeKind::Function }, awaits);
        self.open_frame(0)?;
        let body = self.tree.body;
        if self.scopes.reads_doc {
            let doc = self.docstring(body);
            self.store_name("__doc__", doc, Span::default())?;
        }
        if let [rest @ .., last] = body
            && let StmtKind::Expr(value) = last.kind
        {
            self.block(rest)?;
            self.return_statement(Some(value), last.span)?;
        } else {
            self.block(body)?;
        }
        self.program.main = self.close_frame(0)?;
        Ok(())
    }

    fn ensure_room(&self) -> Res {
        let functions = self.program.functions.len() * FUNCTION_WEIGHT;
        if self.written_elsewhere + self.frame.code.instructions.len() + functions <= MAX_INSTRUCTIONS {
            return Ok(());
        }
        let limit = Limit::SourceSize;
        let message =
            format!("the {} limit was exceeded: the script compiles to too much code", limit.name());
        Err(CompileError::past(limit, self.frame.span, message).help("use a loop for what repeats"))
    }

    fn is_prelude(&self) -> bool {
        self.program.module.is_some()
    }

    /// Adds an instruction that can fail, or that starts a line.
    fn emit(&mut self, span: Span, instruction: Instr) {
        self.frame.span = span;
        self.frame.push(instruction);
    }
}
