//! Functions and lambdas, and the start and end of every frame.

use alloc::{boxed::Box, format, string::String, vec::Vec};

use tidegate_grammar::{
    Span,
    ast::{Argument, Exprs, Function, Ident, ParameterKind},
};

use super::{Emitter, Node, display::Collection, frame::Registers};
use crate::{
    bytecode::{CodeKind, Instr, Operand, Reg, Signature},
    compiler::{Res, scope::ScopeId},
};

/// Names are repeated in the qualified names of all that they enclose, so a huge one is left out of those.
const MAX_QUALIFIER: usize = 200;

/// What to restore when a function's body ends.
pub(super) struct Outer {
    scope: ScopeId,
    qualifier: String,
}

impl<'a> Emitter<'_, 'a> {
    /// A `def` or `class` statement, whose value `make` puts in a register.
    pub(super) fn define(
        &mut self,
        name: Ident<'a>,
        decorators: Exprs<'a>,
        make: &dyn Fn(&mut Self, Reg) -> Res,
    ) -> Res {
        let first = self.frame.top;
        decorators.iter().try_for_each(|decorator| self.fresh(decorator).map(drop))?;
        let dst = self.frame.temporary()?;
        make(self, dst)?;
        self.frame.top = dst + 1;
        for (base, decorator) in (first..dst).zip(decorators).rev() {
            self.frame.span = decorator.span;
            self.finish_call(base, false, Box::default(), base);
        }
        self.store_name(name.text, Operand::Reg(first), name.span)
    }

    pub(super) fn function(&mut self, function: &'a Function<'a>, dst: Reg) -> Res {
        let span = function.name.span;
        let (defaults, keyword_defaults) = self.defaults(function)?;
        let outer = self.enter_function(self.scopes.inside(function), function.name.text, span);
        self.describe(function);
        self.open_frame(function.parameters.len())?;
        self.block(function.body)?;
        let function = self.leave_function(outer, function.parameters.len())?;
        self.emit(span, Instr::MakeFunction { dst, function, defaults, keyword_defaults });
        Ok(())
    }

    fn defaults(&mut self, function: &Function<'a>) -> Res<(Option<Reg>, Option<Reg>)> {
        let (mut positional, mut named) = (Vec::<Node>::new(), Vec::new());
        for parameter in function.parameters {
            match (parameter.default, parameter.kind) {
                (Some(value), ParameterKind::KeywordOnly) => {
                    named.push(Argument::Keyword(parameter.name.text, value))
                }
                (Some(value), _) => positional.push(value),
                (None, _) => {}
            }
        }
        let tuple = (!positional.is_empty()).then(|| self.frame.temporary()).transpose()?;
        tuple.map_or(Ok(()), |tuple| {
            self.collection(Collection::Tuple, &positional, tuple, function.name.span)
        })?;
        Ok((tuple, self.keyword_arguments(&named, function.name.span)?))
    }

    fn describe(&mut self, function: &Function<'a>) {
        let count = |most| function.parameters.iter().filter(|parameter| parameter.kind <= most).count();
        let has = |kind| function.parameters.iter().any(|parameter| parameter.kind == kind);
        let named = &function.parameters[..count(ParameterKind::KeywordOnly)];
        let signature = Signature {
            names: named.iter().map(|parameter| self.name(parameter.name.text)).collect(),
            positional: count(ParameterKind::Positional) as u8,
            positional_only: count(ParameterKind::PositionalOnly) as u8,
            star_args: has(ParameterKind::Rest),
            star_keywords: has(ParameterKind::Keywords),
        };
        let by_fields = self.by_fields(function);
        let code = &mut self.frame.code;
        (code.signature, code.by_fields) = (signature, by_fields);
        code.doc = function.body.first().and_then(|first| first.as_string()).map(Box::from);
        code.is_async = function.is_async || (code.is_async && function.name.text == "<lambda>");
        code.kind = match (function.is_async, self.scopes.scopes[self.scope].yields) {
            (false, false) => CodeKind::Function,
            (false, true) => CodeKind::Generator,
            (true, false) => CodeKind::Coroutine,
            (true, true) => CodeKind::AsyncGenerator,
        };
    }

    /// Gives the qualified name of `name`, and the qualifier that was in force before it was entered.
    pub(super) fn qualify(&mut self, name: &str, separator: &str) -> (String, String) {
        let qualified = format!("{}{name}", self.qualifier);
        let inner =
            if qualified.len() < MAX_QUALIFIER { format!("{qualified}{separator}") } else { String::new() };
        (qualified, core::mem::replace(&mut self.qualifier, inner))
    }

    /// Starts a frame, which inherits `is_async`.
    pub(super) fn enter_function(&mut self, scope: ScopeId, name: &str, span: Span) -> Outer {
        let captures =
            self.scopes.scopes[scope].captures.iter().map(|variable| self.register_of(*variable)).collect();
        let (qualified, qualifier) = self.qualify(name, ".<locals>.");
        let is_async = self.frame.code.is_async;
        self.written_elsewhere += self.frame.code.instructions.len();
        self.outer_frames.push(core::mem::take(&mut self.frame));
        (self.frame.span, self.frame.scope) = (span, scope);
        let code = &mut self.frame.code;
        (code.name, code.qualified_name, code.captures, code.is_async) =
            (name.into(), qualified.into(), captures, is_async);
        Outer { scope: core::mem::replace(&mut self.scope, scope), qualifier }
    }

    pub(super) fn leave_function(&mut self, outer: Outer, parameters: usize) -> Res<u32> {
        self.ensure_room()?;
        self.written_elsewhere += self.frame.code.instructions.len();
        let index = self.close_frame(parameters)?;
        self.frame = self.outer_frames.pop().unwrap_or_default();
        self.written_elsewhere -= self.frame.code.instructions.len();
        (self.scope, self.qualifier) = (outer.scope, outer.qualifier);
        Ok(index)
    }

    /// Lays out the registers: variables, captured cells, then the prelude's decisions.
    pub(super) fn open_frame(&mut self, parameters: usize) -> Res {
        self.frame.flow = Some(Registers::default());
        self.allocate_variables()?;
        (0..parameters).for_each(|reg| self.frame.mark_bound(reg as Reg, true));
        for _ in 0..self.scopes.scopes[self.scope].captures.len() + usize::from(self.is_prelude()) {
            let reg = self.frame.temporary()?;
            self.frame.variables.set(reg, true);
        }
        self.frame.decisions = self.is_prelude().then(|| self.frame.top - 1);
        Ok(())
    }

    /// Finishes the frame's code and gives its index. Only now is it known what the code needs on entry.
    pub(super) fn close_frame(&mut self, parameters: usize) -> Res<u32> {
        if self.frame.flow.is_some() {
            self.return_statement(None, self.frame.span)?;
        }
        let scope = &self.scopes.scopes[self.scope];
        let mut prologue = Vec::new();
        for (index, id) in scope.variables.iter().enumerate() {
            let (reg, captured) = (index as Reg, self.scopes.variables[*id].captured);
            if index >= parameters && (captured || self.frame.checked.has(reg)) {
                prologue.push(Instr::Unbind { reg });
            }
            if captured {
                prologue.push(Instr::MakeCell { reg });
            }
        }
        for (index, variable) in scope.captures.iter().enumerate() {
            prologue.push(Instr::LoadCapture { dst: self.register_of(*variable), index: index as u8 });
        }
        if let Some(dst) = self.frame.decisions.filter(|_| self.frame.has_decided) {
            prologue.push(Instr::Move { dst, src: self.none() });
        }
        self.program.functions.push(self.frame.finish(prologue, &self.line_ends));
        Ok(self.program.functions.len() as u32 - 1)
    }
}
