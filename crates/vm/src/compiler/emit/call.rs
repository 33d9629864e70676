//! Calls, both those that a script writes and those that syntax is lowered to.

use alloc::{boxed::Box, vec::Vec};

use tidegate_grammar::{
    Span,
    ast::{Argument, ExprKind},
};

use super::{
    Emitter, Node,
    display::{Collection, build},
    variables::Place,
};
use crate::{
    bytecode::{Instr, Name, Operand, Reg},
    compiler::{CompileError, Res},
};

/// With more arguments than this, a call passes them in a list, and leaves the registers alone.
const MAX_DIRECT_ARGUMENTS: usize = 32;

impl<'a> Emitter<'_, 'a> {
    /// The register for a callee, which must be the topmost.
    fn call_base(&mut self, dst: Reg) -> Res<Reg> {
        if dst + 1 == self.frame.top { self.frame.scratch(dst) } else { self.frame.temporary() }
    }

    pub(super) fn call(
        &mut self,
        callee: Node<'a>,
        arguments: &'a [Argument<'a>],
        dst: Reg,
        span: Span,
    ) -> Res {
        let spreads = |argument: &Argument| {
            matches!(argument, Argument::Keywords(_)) || matches!(argument.value().kind, ExprKind::Starred(_))
        };
        if arguments.len() > MAX_DIRECT_ARGUMENTS || arguments.iter().any(spreads) {
            return self.spread_call(callee, arguments, dst, span);
        }
        let base = self.call_base(dst)?;
        if self.try_fold(callee, arguments, [base, dst], span)? {
            return Ok(());
        }
        let method = match callee.kind {
            ExprKind::Name("super")
                if arguments.is_empty() && self.scopes.is_builtin(self.scope, "super") =>
            {
                return self.bare_super(callee, base, dst, span);
            }
            ExprKind::Attribute(object, name) => {
                let object = self.first_register(object, base)?;
                self.frame.span = span;
                self.load_method(object, self.private(name), base).map(|()| true)?
            }
            _ => self.evaluate(callee, base).map(|()| false)?,
        };
        let mut keywords = Vec::new();
        self.direct_arguments(arguments, &mut keywords)?;
        self.frame.span = span;
        self.finish_call(base, method, keywords.into(), dst);
        Ok(())
    }

    /// Puts each argument in the next register, and lists the names of those that have one.
    pub(super) fn direct_arguments(&mut self, arguments: &[Argument<'a>], keywords: &mut Vec<Name>) -> Res {
        for argument in arguments {
            self.fresh(argument.value())?;
            if let Argument::Keyword(name, _) = argument {
                keywords.push(self.name(name));
            }
        }
        Ok(())
    }

    pub(super) fn load_method(&mut self, object: Reg, name: &'a str, base: Reg) -> Res {
        self.stamp(object);
        let name = self.name(name);
        self.frame.temporary().map(|_receiver| self.frame.push(Instr::LoadMethod { base, object, name }))
    }

    /// Calls what is in `base` with all the registers above it, and frees those.
    pub(super) fn finish_call(&mut self, base: Reg, method: bool, keywords: Box<[Name]>, dst: Reg) {
        let arguments = base + 1 + Reg::from(method)..self.frame.top;
        arguments.clone().for_each(|argument| self.stamp(argument));
        self.frame.push(Instr::Call { dst, base, count: arguments.len() as u8, method, keywords });
        self.frame.top = base + 1;
    }

    fn bare_super(&mut self, callee: Node<'a>, base: Reg, dst: Reg, span: Span) -> Res {
        let (Some(receiver), Place::Cell(_)) = (self.scopes.receiver(self.scope), self.place_of("__class__"))
        else {
            let error = CompileError::syntax(span, "super() without arguments works only inside a method");
            return Err(error.help("write super(Class, self)"));
        };
        self.evaluate(callee, base)?;
        for name in ["__class__", receiver] {
            let argument = self.frame.temporary()?;
            self.load_name(name, argument, span)?;
        }
        self.finish_call(base, false, Box::default(), dst);
        Ok(())
    }

    fn spread_call(&mut self, callee: Node<'a>, given: &'a [Argument<'a>], dst: Reg, span: Span) -> Res {
        let callee = self.first_register(callee, dst)?;
        let (positional, named) = given.split_at(given.len().min(1));
        let mut is_sole = false;
        let (arguments, keywords) = match (positional, named) {
            (&[Argument::Positional(first)], [] | [Argument::Keywords(_)])
                if let ExprKind::Starred(items) = first.kind =>
            {
                is_sole = true;
                let arguments = self.passed_on(items, Collection::List, span)?;
                (
                    arguments,
                    named
                        .first()
                        .map(|own| self.passed_on(own.value(), Collection::Keywords, span))
                        .transpose()?,
                )
            }
            _ => (self.positional_arguments(given, span)?, self.keyword_arguments(given, span)?),
        };
        [callee, arguments].into_iter().chain(keywords).for_each(|reg| self.stamp(reg));
        self.emit(span, Instr::CallSpread { dst, callee, arguments, keywords, is_sole });
        Ok(())
    }

    /// The only `*` or `**` operand of a call. A plain tuple or dict needs no copying.
    fn passed_on(&mut self, operand: Node<'a>, kind: Collection, span: Span) -> Res<Reg> {
        let (reg, is_dict, target) = (self.fresh(operand)?, kind == Collection::Keywords, self.frame.label());
        self.emit(span, Instr::JumpIfPlain { reg, is_dict, target });
        let copy = self.frame.temporary()?;
        self.frame.push(build(kind, copy, Vec::new()));
        self.frame.push(match is_dict {
            true => Instr::MergeKeywords { target: copy, items: reg },
            false => Instr::Extend { target: copy, items: reg },
        });
        self.frame.copy(reg, Operand::Reg(copy));
        self.frame.place(target);
        self.frame.top = copy;
        Ok(reg)
    }

    /// Puts the positional arguments in a list.
    pub(super) fn positional_arguments(&mut self, given: &[Argument<'a>], span: Span) -> Res<Reg> {
        let positional = given.iter().filter(|argument| matches!(argument, Argument::Positional(_)));
        let values: Vec<Node> = positional.map(|argument| argument.value()).collect();
        let list = self.frame.temporary()?;
        self.collection(Collection::List, &values, list, span).map(|()| list)
    }

    /// Puts the keyword arguments in a dict, if there are any.
    pub(super) fn keyword_arguments(&mut self, given: &[Argument<'a>], span: Span) -> Res<Option<Reg>> {
        if given.iter().all(|argument| matches!(argument, Argument::Positional(_))) {
            return Ok(None);
        }
        let dict = self.frame.temporary()?;
        let mut batches = self.start_batches(Collection::Keywords, dict, span)?;
        for argument in given {
            match *argument {
                Argument::Positional(_) => {}
                Argument::Keywords(mapping) => self.spread(&mut batches, mapping)?,
                Argument::Keyword(name, value) => {
                    self.make_room(&mut batches)?;
                    batches.pending.push(self.text(name));
                    batches.pending.push(self.operand(value)?);
                }
            }
        }
        self.finish_batches(batches, dict).map(|()| Some(dict))
    }

    /// Loads `module.name` into a new temporary, whatever the script has rebound.
    pub(super) fn load_private(&mut self, module: &'a str, name: &'a str) -> Res<Reg> {
        let (dst, module, name) = (self.frame.temporary()?, self.name(module), self.name(name));
        self.frame.push(Instr::LoadPrivate { dst, module, name });
        Ok(dst)
    }

    /// Calls `module.name`, and gives the new temporary that holds the result.
    pub(super) fn call_private(&mut self, module: &'a str, name: &'a str, arguments: &[Operand]) -> Res<Reg> {
        let base = self.load_private(module, name)?;
        self.call_with(base, false, arguments)
    }

    /// Calls a method, and gives the new temporary that holds the result.
    pub(super) fn call_method(&mut self, object: Reg, name: &'a str, arguments: &[Operand]) -> Res<Reg> {
        let base = self.method_of(object, name)?;
        self.call_with(base, true, arguments)
    }

    /// Prepares a method for `call_with`.
    pub(super) fn method_of(&mut self, object: Reg, name: &'a str) -> Res<Reg> {
        let base = self.frame.temporary()?;
        self.load_method(object, name, base).map(|()| base)
    }

    pub(super) fn call_with(&mut self, base: Reg, method: bool, arguments: &[Operand]) -> Res<Reg> {
        for argument in arguments {
            let reg = self.frame.temporary()?;
            self.frame.copy(reg, *argument);
        }
        self.finish_call(base, method, Box::default(), base);
        Ok(base)
    }
}
