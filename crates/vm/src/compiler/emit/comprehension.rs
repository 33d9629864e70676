//! Comprehensions, which run in the frame around them, and generator expressions, which get their own.

use alloc::{boxed::Box, vec::Vec};

use tidegate_grammar::{
    Span,
    ast::{Clause, Comprehension, Output},
};

use super::{
    Emitter,
    display::{Collection, build},
    fold::Folding,
};
use crate::{
    bytecode::{CodeKind, Instr, Operand, Reg, Signature},
    compiler::Res,
};

/// Where the items go.
#[derive(Clone, Copy)]
pub(super) enum Outlet {
    /// Into the collection in this register.
    Collection(Reg),
    /// Out of a generator. What is sent in goes to this register.
    Yield(Reg),
    Fold(Folding),
}

impl<'a> Emitter<'_, 'a> {
    pub(super) fn comprehension(
        &mut self,
        comprehension: &'a Comprehension<'a>,
        dst: Reg,
        span: Span,
    ) -> Res {
        let Some(&Clause::For { iterable, is_async, .. }) = comprehension.clauses.first() else {
            return Ok(());
        };
        let kind = match comprehension.output {
            Output::Generator => {
                let base = self.frame.temporary()?;
                let source = self.fresh(iterable)?;
                return self.generator(comprehension, base, (source, is_async), dst, span);
            }
            Output::List => Collection::List,
            Output::Set => Collection::Set,
            Output::Dict { .. } => Collection::Dict,
        };
        let result = self.frame.scratch(dst)?;
        let source = self.sequence_operand(iterable)?;
        let state = self.start_loop(source, is_async, iterable.span)?;
        self.emit(span, build(kind, result, Vec::new()));
        self.inline_loops(comprehension, state, Outlet::Collection(result))?;
        self.frame.copy(dst, Operand::Reg(result));
        Ok(())
    }

    /// Writes a comprehension's loops into this frame. The outermost has begun, in `state`.
    pub(super) fn inline_loops(
        &mut self,
        comprehension: &'a Comprehension<'a>,
        state: Reg,
        outlet: Outlet,
    ) -> Res {
        self.scope = self.scopes.inside(comprehension);
        self.allocate_variables()?;
        // With one `for`, every variable is bound before anything can read it.
        let has_inner_loop =
            comprehension.clauses.iter().skip(1).any(|clause| matches!(clause, Clause::For { .. }));
        for &id in &self.scopes.scopes[self.scope].variables {
            let (reg, captured) = (self.registers[id], self.scopes.variables[id].captured);
            if captured || has_inner_loop {
                self.frame.push(Instr::Unbind { reg });
            }
            if captured {
                self.frame.push(Instr::MakeCell { reg });
            }
        }
        self.clauses(comprehension, comprehension.clauses, Some(state), outlet)?;
        self.leave_inline_scope();
        Ok(())
    }

    /// Makes the generator's function in `base`, and calls it with an iterator over the first iterable.
    pub(super) fn generator(
        &mut self,
        comprehension: &'a Comprehension<'a>,
        base: Reg,
        first: (Reg, bool),
        dst: Reg,
        span: Span,
    ) -> Res {
        let (source, is_async) = first;
        if !is_async {
            self.emit(span, Instr::GetIterator { dst: source, src: source });
        }
        let scope = self.scopes.inside(comprehension);
        let outer = self.enter_function(scope, "<genexpr>", span);
        let awaits = self.scopes.scopes[scope].awaits;
        self.frame.code.kind = if awaits { CodeKind::AsyncGenerator } else { CodeKind::Generator };
        self.frame.code.is_async |= awaits;
        self.frame.code.signature =
            Signature { names: [self.name(".0")].into(), positional: 1, ..Signature::default() };
        self.open_frame(1)?;
        let state = self.start_loop(Operand::Reg(0), is_async, span)?;
        let sent = self.frame.temporary()?;
        self.clauses(comprehension, comprehension.clauses, Some(state), Outlet::Yield(sent))?;
        let function = self.leave_function(outer, 1)?;
        self.emit(span, Instr::MakeFunction { dst: base, function, defaults: None, keyword_defaults: None });
        self.finish_call(base, false, Box::default(), dst);
        Ok(())
    }

    /// Writes the loop that `clauses` starts with, and all inside it. `state` is given if it has begun.
    fn clauses(
        &mut self,
        whole: &Comprehension<'a>,
        clauses: &[Clause<'a>],
        state: Option<Reg>,
        outlet: Outlet,
    ) -> Res {
        let [Clause::For { target, iterable, is_async }, rest @ ..] = clauses else {
            return self.element(whole, outlet);
        };
        let (top, mut rest) = (self.frame.top, rest);
        let state = match state {
            Some(state) => state,
            None => self
                .sequence_operand(iterable)
                .and_then(|source| self.start_loop(source, *is_async, iterable.span))?,
        };
        let open = self.open_loop(state, target, *is_async, iterable.span)?;
        while let [Clause::If(test), after @ ..] = rest {
            self.branch(test, false, open.next)?;
            rest = after;
        }
        self.clauses(whole, rest, None, outlet)?;
        self.close_loop(&open)?;
        self.frame.top = top;
        Ok(())
    }

    fn element(&mut self, comprehension: &Comprehension<'a>, outlet: Outlet) -> Res {
        let (top, span) = (self.frame.top, comprehension.element.span);
        let key =
            if let Output::Dict { key } = comprehension.output { Some(self.operand(key)?) } else { None };
        let value = self.operand(comprehension.element)?;
        self.frame.span = span;
        match outlet {
            Outlet::Yield(sent) => self.yield_value(value, sent, span)?,
            Outlet::Fold(folding) => self.fold_item(folding, value)?,
            Outlet::Collection(target) => {
                // Unstamped: the collection is stamped if it leaves the frame.
                let value = self.in_register(value)?;
                self.frame.push(match key {
                    Some(key) => Instr::SetItem { object: target, key, value },
                    None => Instr::Append { target, item: value },
                });
            }
        }
        self.frame.top = top;
        Ok(())
    }
}
