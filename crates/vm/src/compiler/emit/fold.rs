//! A builtin that uses up a generator expression, as in `sum(x.size for x in rows)`, as one loop in the
//! calling frame.
//!
//! Another entry of a session may give the name a new meaning. So the loop runs only if the callee is the
//! builtin, and the ordinary call is written after it.

use alloc::{boxed::Box, vec::Vec};

use tidegate_grammar::{
    Span,
    ast::{Argument, Clause, Comprehension, ExprKind, Output},
};

use super::{Emitter, Node, constants::Literal, frame::Label};
use crate::{
    bytecode::{BinaryOp, CompareOp, Handler, Instr, Operand, Reg, UnaryOp},
    compiler::Res,
};

/// How many folds may stand inside each other. Each is written twice.
pub(super) const MOST_NESTED: u8 = 3;
/// A frame that uses more registers than this leaves generator expressions a frame of their own.
const MOST_REGISTERS: Reg = 100;

/// What becomes of the items.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fold {
    /// The builtin reads them all before it does anything else, so it may as well be given a list.
    Gather,
    Sum,
    /// It stops at the first that has this truth.
    Search(bool),
    /// It keeps each that stands in this relation to the one that it has.
    Extreme(CompareOp),
    First,
}

/// A fold whose loop is being written.
#[derive(Clone, Copy)]
pub(super) struct Folding {
    pub fold: Fold,
    /// The result so far. For an extreme, the next register gathers the labels of the comparisons.
    pub result: Reg,
    /// Where to go once the result is certain.
    pub settled: Label,
}

fn fold_of(name: &str, others: &[Argument]) -> Option<Fold> {
    use Argument::{Keyword, Positional};
    Some(match (name, others) {
        ("list" | "tuple" | "set" | "frozenset" | "dict", []) => Fold::Gather,
        ("sorted", _) if others.iter().all(|other| matches!(other, Keyword(..))) => Fold::Gather,
        ("sum", []) => Fold::Sum,
        ("any" | "all", []) => Fold::Search(name == "any"),
        ("min", [] | [Keyword("default", _)]) => Fold::Extreme(CompareOp::Lt),
        ("max", [] | [Keyword("default", _)]) => Fold::Extreme(CompareOp::Gt),
        ("next", [] | [Positional(_)]) => Fold::First,
        _ => return None,
    })
}

fn is_inert(expr: Node) -> bool {
    Literal::of(expr).is_some() || matches!(expr.kind, ExprKind::Name(_) | ExprKind::Lambda(_))
}

impl<'a> Emitter<'_, 'a> {
    /// The generator expression that an argument is, with its first iterable, if it can run in this frame.
    fn foldable(&self, argument: Argument<'a>) -> Option<(&'a Comprehension<'a>, Node<'a>)> {
        let Argument::Positional(value) = argument else { return None };
        let ExprKind::Comprehension(whole) = value.kind else { return None };
        let &Clause::For { iterable, is_async: false, .. } = whole.clauses.first()? else { return None };
        let scope = &self.scopes.scopes[self.scopes.inside(whole)];
        let has_room = self.folds < MOST_NESTED
            && usize::from(self.frame.top) + scope.variables.len() <= MOST_REGISTERS.into();
        // The prelude's decisions belong to a frame, so there a frame fewer would change the labels.
        (matches!(whole.output, Output::Generator) && !scope.awaits && has_room && !self.is_prelude())
            .then_some((whole, iterable))
    }

    /// Writes a call with its callee in `base`, if it is a fold, and says whether it is.
    pub(super) fn try_fold(
        &mut self,
        callee: Node<'a>,
        arguments: &'a [Argument<'a>],
        [base, dst]: [Reg; 2],
        span: Span,
    ) -> Res<bool> {
        let [first, others @ ..] = arguments else { return Ok(false) };
        let Some((whole, iterable)) = self.foldable(*first) else { return Ok(false) };
        match callee.kind {
            ExprKind::Attribute(text, "join")
                if others.is_empty() && matches!(Literal::of(text), Some(Literal::Str(_))) =>
            {
                let object = self.first_register(text, base)?;
                self.load_method(object, "join", base)?;
                let (source, end) = (self.fresh(iterable)?, self.frame.label());
                self.fold(Fold::Gather, whole, source, [end, end], iterable.span)?;
                self.frame.place(end);
                self.frame.span = span;
                self.finish_call(base, true, Box::default(), dst);
            }
            ExprKind::Name(name)
                if let Some(fold) = fold_of(name, others)
                    && self.scopes.is_builtin(self.scope, name) =>
            {
                self.evaluate(callee, base)?;
                let (source, mut keywords) = (self.fresh(iterable)?, Vec::new());
                // The iterator is made before the other arguments, which shows only if they can do something.
                if !others.iter().all(|other| is_inert(other.value())) {
                    self.emit(iterable.span, Instr::GetIterator { dst: source, src: source });
                }
                self.direct_arguments(others, &mut keywords)?;
                let [ordinary, call, done, end] = [(); 4].map(|()| self.frame.label());
                let (left, right) = (Operand::Reg(base), self.load_private("builtins", name)?);
                let (op, target) = (CompareOp::Is, ordinary);
                self.emit(
                    span,
                    Instr::JumpCompare { op, left, right: Operand::Reg(right), when: false, target },
                );
                self.frame.top = right;
                self.fold(fold, whole, source, [call, done], iterable.span)?;

                self.frame.place(done);
                self.frame.push(Instr::Join { dst: source, src: base });
                self.frame.copy(dst, Operand::Reg(source));
                self.frame.jump(end);

                self.frame.place(ordinary);
                let (function, iterator) = (self.frame.temporary()?, self.frame.temporary()?);
                self.frame.copy(iterator, Operand::Reg(source));
                let folds = core::mem::replace(&mut self.folds, MOST_NESTED);
                self.generator(whole, function, (iterator, false), source, first.value().span)?;
                (self.folds, self.frame.top) = (folds, function);
                self.frame.place(call);
                self.frame.span = span;
                self.finish_call(base, false, keywords.into(), dst);
                self.frame.place(end);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Folds the items that come of the iterable in `source`. Leaves there either the argument with which
    /// to go to `call`, or the result with which to go to `done`.
    fn fold(
        &mut self,
        fold: Fold,
        whole: &'a Comprehension<'a>,
        source: Reg,
        [call, done]: [Label; 2],
        span: Span,
    ) -> Res {
        let (result, labels, settled) =
            (self.frame.temporary()?, self.frame.temporary()?, self.frame.label());
        let state = self.start_loop(Operand::Reg(source), false, span)?;
        let first = match fold {
            Fold::Gather => Instr::BuildList { dst: result, items: Box::default() },
            Fold::Sum => Instr::Move { dst: result, src: self.count(0) },
            Fold::Search(wanted) => Instr::Move { dst: result, src: self.literal(Literal::Bool(!wanted)) },
            Fold::Extreme(_) | Fold::First => Instr::Unbind { reg: result },
        };
        self.frame.push(first);
        if let Fold::Extreme(_) = fold {
            let none = self.none();
            self.frame.copy(labels, none);
        }
        let protected = self.frame.protect();
        self.folds += 1;
        self.inline_loops(
            whole,
            state,
            super::comprehension::Outlet::Fold(Folding { fold, result, settled }),
        )?;
        self.folds -= 1;
        let (end, empty, found) = (self.frame.here(), self.frame.label(), self.frame.label());
        match fold {
            Fold::Extreme(_) => {
                self.frame.push(Instr::JumpIfUnbound { reg: result, target: empty });
                self.frame.push(Instr::Join { dst: result, src: labels });
            }
            Fold::First => self.frame.jump(empty),
            _ => {}
        }
        self.frame.jump(found);
        self.frame.place(settled);
        if let Fold::Search(_) = fold {
            self.frame.push(Instr::Unary { op: UnaryOp::Not, dst: result, src: result });
        }
        self.frame.place(found);
        self.frame.copy(source, Operand::Reg(result));
        self.frame.jump(if fold == Fold::Gather { call } else { done });

        // With no items, the builtin gives its default or raises its own error.
        self.frame.place(empty);
        self.frame.push(Instr::BuildTuple { dst: source, items: Box::default() });
        self.frame.push(Instr::GetIterator { dst: source, src: source });
        self.frame.jump(call);

        self.frame.top = labels;
        // What the builtin's own part raises has not left a generator.
        let (step, handlers) = (self.fold_step.clone(), self.frame.code.handlers.len());
        self.frame.catch(protected, step.start, result);
        if let Some(&first) = self.frame.code.handlers.get(handlers) {
            self.frame.code.handlers.push(Handler { start: step.end, end, ..first });
        }
        self.as_if_from_generator(result)?;
        self.frame.top = result;
        Ok(())
    }

    /// Lets an exception go on as it would on leaving a generator.
    fn as_if_from_generator(&mut self, exception: Reg) -> Res {
        let (class, other) = (self.load_private("builtins", "StopIteration")?, self.frame.label());
        self.frame.push(Instr::JumpUnlessCaught { exception, class, target: other });
        let message = self.text("generator raised StopIteration");
        let error = self.call_private("builtins", "RuntimeError", &[message])?;
        self.frame.push(Instr::Raise { exception: Some(error), cause: Some(exception) });
        self.frame.place(other);
        self.frame.push(Instr::Reraise { exception });
        Ok(())
    }

    /// Does with one item what the builtin would. The result takes the labels of each test that was made.
    pub(super) fn fold_item(&mut self, Folding { fold, result, settled }: Folding, item: Operand) -> Res {
        let (so_far, start) = (Operand::Reg(result), self.frame.here());
        match fold {
            Fold::Gather => {
                let item = self.in_register(item)?;
                self.frame.push(Instr::Append { target: result, item });
            }
            Fold::Sum => {
                let (op, left, right) = (BinaryOp::Add, so_far, Operand::Reg(self.in_register(item)?));
                self.frame.push(Instr::Binary { op, in_place: false, dst: result, left, right });
            }
            Fold::Search(when) => {
                let (src, test) = (self.in_register(item)?, self.frame.temporary()?);
                self.frame.push(Instr::Unary { op: UnaryOp::Truth, dst: test, src });
                self.frame.push(Instr::Join { dst: result, src: test });
                self.frame.push(Instr::JumpIf { test, when, target: settled });
            }
            Fold::Extreme(op) => {
                let (test, take, next) = (self.frame.temporary()?, self.frame.label(), self.frame.label());
                self.frame.push(Instr::JumpIfUnbound { reg: result, target: take });
                self.frame.push(Instr::Compare { op, dst: test, left: item, right: so_far });
                self.frame.push(Instr::Unary { op: UnaryOp::Truth, dst: test, src: test });
                self.frame.push(Instr::Join { dst: result + 1, src: test });
                self.frame.push(Instr::JumpIf { test, when: false, target: next });
                self.frame.place(take);
                self.frame.copy(result, item);
                self.frame.place(next);
            }
            Fold::First => {
                self.frame.copy(result, item);
                self.frame.jump(settled);
            }
        }
        self.fold_step = start..self.frame.here();
        Ok(())
    }
}
