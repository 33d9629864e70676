//! One function under construction: its registers, its jumps, and which variables are sure to be bound.

use alloc::vec::Vec;

use tidegate_grammar::Span;

use super::unwinding::Enclosure;
use crate::{
    bytecode::{Code, Handler, Handling, Instr, MAX_REGISTERS, Operand, Position, Reg, Target},
    compiler::{CompileError, Res, scope::ScopeId},
};

/// A place in the code. Until the function is finished, a jump's target is one of these.
pub(super) type Label = Target;

#[derive(Clone, Copy, Default)]
pub(super) struct Registers([u64; 4]);

impl Registers {
    pub fn has(self, reg: Reg) -> bool {
        self.0[usize::from(reg / 64)] >> (reg % 64) & 1 == 1
    }

    pub fn set(&mut self, reg: Reg, member: bool) {
        let word = &mut self.0[usize::from(reg / 64)];
        *word = *word & !(1 << (reg % 64)) | u64::from(member) << (reg % 64);
    }

    fn zip(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        Self(core::array::from_fn(|index| combine(self.0[index], other.0[index])))
    }
}

/// The variables that are bound on every path to a place, or `None` if no path leads there.
pub(super) type Flow = Option<Registers>;

fn merge(one: Flow, other: Flow) -> Flow {
    one.zip(other).map(|(one, other)| one.zip(other, |a, b| a & b)).or(one).or(other)
}

#[derive(Default)]
pub(super) struct Frame<'a> {
    pub code: Code,
    /// The scope of the function itself.
    pub scope: ScopeId,
    /// The source of the instructions that come next.
    pub span: Span,
    pub flow: Flow,
    /// The first free register. Restoring it frees the temporaries above.
    pub top: Reg,
    /// The registers that hold variables.
    pub variables: Registers,
    /// The variables that some statement unbinds.
    pub deleted: Registers,
    /// The variables that are read where they may be unbound, and so must start that way.
    pub checked: Registers,
    /// The loops and cleanups that a `break`, `continue` or `return` would leave, outermost first.
    pub enclosures: Vec<Enclosure<'a>>,
    /// Whether a handler in this frame could see the variables after an exception.
    pub in_try: bool,
    /// In the prelude, the register that gathers the labels of what decided a branch.
    pub decisions: Option<Reg>,
    /// Whether any code up to here may have added to `decisions`.
    pub has_decided: bool,
    labels: Vec<(Target, Flow)>,
}

impl Frame<'_> {
    pub fn temporary(&mut self) -> Res<Reg> {
        if usize::from(self.top) >= MAX_REGISTERS {
            return Err(self.too_many_values());
        }
        self.top += 1;
        self.code.registers = self.code.registers.max(self.top.into());
        Ok(self.top - 1)
    }

    pub fn too_many_values(&self) -> CompileError {
        CompileError::syntax(self.span, "too many values are in use at once here")
            .help("split the statement, or move part of the function into another")
    }

    /// A register for work in progress on a value that ends in `dst`: `dst` itself unless it is a variable.
    pub fn scratch(&mut self, dst: Reg) -> Res<Reg> {
        if self.variables.has(dst) { self.temporary() } else { Ok(dst) }
    }

    /// Adds an instruction, unless nothing can reach it.
    pub fn push(&mut self, mut instruction: Instr) {
        if self.flow.is_none() {
            return;
        }
        if let Some((_, flow)) =
            target(&mut instruction).and_then(|label| self.labels.get_mut(*label as usize))
        {
            *flow = merge(*flow, self.flow);
        }
        if matches!(
            instruction,
            Instr::Jump { .. } | Instr::Return { .. } | Instr::Raise { .. } | Instr::Reraise { .. }
        ) {
            self.flow = None;
        }
        self.code.instructions.push(instruction);
        self.code.positions.push(Position { line: 0, start: self.span.start, end: self.span.end });
    }

    pub fn copy(&mut self, dst: Reg, src: Operand) {
        if src != Operand::Reg(dst) {
            self.push(Instr::Move { dst, src });
        }
    }

    pub fn jump(&mut self, target: Label) {
        self.push(Instr::Jump { target });
    }

    pub fn here(&self) -> Target {
        self.code.instructions.len() as Target
    }

    pub fn label(&mut self) -> Label {
        self.labels.push((0, None));
        self.labels.len() as Label - 1
    }

    pub fn place(&mut self, label: Label) {
        let here = self.here();
        if let Some((position, flow)) = self.labels.get_mut(label as usize) {
            *position = here;
            self.flow = merge(self.flow, *flow);
        }
    }

    /// What is still sure to be bound after any amount of code has run from `flow`.
    pub fn lasting(&self, flow: Flow) -> Flow {
        flow.map(|bound| bound.zip(self.deleted, |bound, deleted| bound & !deleted))
    }

    /// Starts the body of a loop that was entered with `entry`. Jumps to the label come later.
    pub fn loop_head(&mut self, entry: Flow) -> Label {
        self.flow = self.lasting(entry);
        self.has_decided = true;
        let label = self.label();
        self.place(label);
        label
    }

    /// Goes on along a path that came from `earlier` through shared code, such as a `finally` block.
    pub fn resume(&mut self, earlier: Flow) {
        self.flow = self.flow.zip(self.lasting(earlier)).map(|(now, earlier)| now.zip(earlier, |a, b| a | b));
    }

    pub fn mark_bound(&mut self, reg: Reg, is_bound: bool) {
        self.flow.iter_mut().for_each(|bound| bound.set(reg, is_bound));
    }

    /// The start of a stretch of code that a handler will cover.
    pub fn protect(&self) -> (Target, Flow) {
        (self.here(), self.flow)
    }

    /// Starts here the handler for the code from `protected` to `end`. Nothing may fall into it.
    pub fn catch(&mut self, protected: (Target, Flow), end: Target, exception: Reg) {
        let (start, flow) = protected;
        self.flow = self.lasting(flow).filter(|_| start < end);
        if self.flow.is_some() {
            self.code.handlers.push(Handler { start, end, target: self.here(), exception });
        }
    }

    /// Notes that the code from `start` to here handles `exception`.
    pub fn handled(&mut self, start: Target, exception: Reg) {
        if start < self.here() {
            self.code.handling.push(Handling { start, end: self.here(), exception });
        }
    }

    /// Puts `prologue` first, and turns labels into targets and offsets into lines.
    pub fn finish(&mut self, prologue: Vec<Instr>, line_ends: &[u32]) -> Code {
        let mut code = core::mem::take(&mut self.code);
        code.decisions = self.decisions.filter(|_| self.has_decided);
        let shift = prologue.len() as Target;
        for label in code.instructions.iter_mut().filter_map(target) {
            *label = self.labels.get(*label as usize).map_or(0, |(position, _)| position + shift);
        }
        for handler in &mut code.handlers {
            (handler.start, handler.end, handler.target) =
                (handler.start + shift, handler.end + shift, handler.target + shift);
        }
        for handling in &mut code.handling {
            (handling.start, handling.end) = (handling.start + shift, handling.end + shift);
        }
        if shift > 0 {
            let first = code.positions.first().copied().unwrap_or_default();
            code.positions.splice(..0, core::iter::repeat_n(first, prologue.len()));
            code.instructions.splice(..0, prologue);
        }
        for position in &mut code.positions {
            position.line = line_ends.partition_point(|end| *end < position.start) as u32 + 1;
        }
        shorten_jumps(&mut code.instructions);
        code
    }
}

/// A jump to a jump goes straight on, and a plain jump to a return returns.
fn shorten_jumps(instructions: &mut [Instr]) {
    // Backwards, so that a forward jump finds its successor already shortened.
    for index in (0..instructions.len()).rev() {
        let Some(first) = target(&mut instructions[index]).copied() else { continue };
        match instructions.get(first as usize) {
            Some(&Instr::Jump { target: second }) => {
                target(&mut instructions[index]).into_iter().for_each(|t| *t = second)
            }
            Some(&Instr::Return { src }) if matches!(instructions[index], Instr::Jump { .. }) => {
                instructions[index] = Instr::Return { src };
            }
            _ => {}
        }
    }
}

fn target(instruction: &mut Instr) -> Option<&mut Target> {
    match instruction {
        Instr::Jump { target }
        | Instr::JumpIf { target, .. }
        | Instr::JumpCompare { target, .. }
        | Instr::JumpIfUnbound { target, .. }
        | Instr::JumpIfPlain { target, .. }
        | Instr::JumpUnlessCaught { target, .. }
        | Instr::NextItem { body: target, .. } => Some(target),
        _ => None,
    }
}
