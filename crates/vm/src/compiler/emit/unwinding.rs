//! `try` and `with`, and the jumps that leave them.
//!
//! Cleanup code is written once, however many ways lead into it: each way puts its number in a register,
//! and a dispatch after the cleanup carries on with it. Copying the cleanup would cost exponential space.

use tidegate_grammar::ast::{Block, Handler, Try, WithItem};

use super::{Emitter, frame::Label};
use crate::{
    bytecode::{CompareOp, Instr, Operand, Reg},
    compiler::Res,
};

/// A statement that a jump may have to leave.
pub(super) enum Enclosure<'a> {
    Loop {
        next: Label,
        end: Label,
    },
    /// An `except ... as name` block, which unbinds the name.
    Caught(&'a str),
    Cleanup(Cleanup),
}

#[derive(Clone, Copy)]
pub(super) struct Cleanup {
    entry: Label,
    /// Holds zero, or the number of the exit that is under way.
    reason: Reg,
    /// Holds what is being returned.
    value: Reg,
    /// Which exits lead here, by their number less one.
    taken: [bool; 3],
}

#[derive(Clone, Copy)]
pub(super) enum Exit {
    Break,
    Continue,
    Return(Operand),
}

impl<'a> Emitter<'_, 'a> {
    /// Goes as far as the nearest cleanup, whose dispatch does the rest.
    pub(super) fn leave(&mut self, mut exit: Exit) -> Res {
        for index in (0..self.frame.enclosures.len()).rev() {
            match (&mut self.frame.enclosures[index], exit) {
                (&mut Enclosure::Loop { end: label, .. }, Exit::Break)
                | (&mut Enclosure::Loop { next: label, .. }, Exit::Continue) => {
                    self.frame.jump(label);
                    return Ok(());
                }
                (Enclosure::Loop { .. }, Exit::Return(_)) => {}
                (&mut Enclosure::Caught(name), _) => {
                    if let Exit::Return(value @ Operand::Reg(reg)) = exit
                        && self.frame.deleted.has(reg)
                    {
                        let kept = self.frame.temporary()?;
                        self.frame.copy(kept, value);
                        exit = Exit::Return(Operand::Reg(kept));
                    }
                    self.forget_name(name)?;
                }
                (Enclosure::Cleanup(cleanup), _) => {
                    let number = match exit {
                        Exit::Break => 1,
                        Exit::Continue => 2,
                        Exit::Return(_) => 3,
                    };
                    cleanup.taken[number - 1] = true;
                    let (cleanup, number) = (*cleanup, self.count(number));
                    if let Exit::Return(value) = exit {
                        self.frame.copy(cleanup.value, value);
                    }
                    self.frame.copy(cleanup.reason, number);
                    self.frame.jump(cleanup.entry);
                    return Ok(());
                }
            }
        }
        if let Exit::Return(value) = exit {
            let stamps = self.is_prelude() && self.frame.has_decided;
            let src = if stamps { Operand::Reg(self.outgoing(value)?) } else { value };
            self.frame.push(Instr::Return { src });
        }
        Ok(())
    }

    fn open_cleanup(&mut self) -> Res {
        let (reason, value) = (self.frame.temporary()?, self.frame.temporary()?);
        let cleanup = Cleanup { entry: self.frame.label(), reason, value, taken: [false; 3] };
        self.frame.enclosures.push(Enclosure::Cleanup(cleanup));
        Ok(())
    }

    /// Ends the guarded code, whose normal end goes to the cleanup too.
    fn close_cleanup(&mut self) -> Option<Cleanup> {
        let Some(Enclosure::Cleanup(cleanup)) = self.frame.enclosures.pop() else { return None };
        if cleanup.taken.contains(&true) {
            let zero = self.count(0);
            self.frame.copy(cleanup.reason, zero);
        }
        Some(cleanup)
    }

    /// After the cleanup, carries on with the exit that led into it.
    fn dispatch(&mut self, cleanup: Cleanup) -> Res {
        let exits = [Exit::Break, Exit::Continue, Exit::Return(Operand::Reg(cleanup.value))];
        for (index, exit) in exits.into_iter().enumerate().filter(|(index, _)| cleanup.taken[*index]) {
            let (left, right, target) =
                (Operand::Reg(cleanup.reason), self.count(index + 1), self.frame.label());
            self.frame.push(Instr::JumpCompare { op: CompareOp::Eq, left, right, when: false, target });
            self.leave(exit)?;
            self.frame.place(target);
        }
        Ok(())
    }

    fn guarded_block(&mut self, block: Block<'a>) -> Res {
        let in_try = core::mem::replace(&mut self.frame.in_try, true);
        self.block(block).map(|()| self.frame.in_try = in_try)
    }

    pub(super) fn try_statement(&mut self, parts: &Try<'a>) -> Res {
        if parts.finally.is_empty() {
            return self.try_except(parts);
        }
        let (exception, none) = (self.frame.temporary()?, self.none());
        self.frame.copy(exception, none);
        self.open_cleanup()?;
        let protected = self.frame.protect();
        let in_try = core::mem::replace(&mut self.frame.in_try, true);
        self.try_except(parts)?;
        self.frame.in_try = in_try;
        let (end, normal) = (self.frame.here(), self.frame.flow);
        let Some(cleanup) = self.close_cleanup() else { return Ok(()) };
        self.frame.jump(cleanup.entry);
        self.frame.catch(protected, end, exception);
        self.decided_by(exception);
        self.frame.place(cleanup.entry);

        let start = self.frame.here();
        self.block(parts.finally)?;
        self.frame.handled(start, exception);
        let (left, target) = (Operand::Reg(exception), self.frame.label());
        self.frame.push(Instr::JumpCompare { op: CompareOp::Is, left, right: none, when: true, target });
        self.frame.push(Instr::Reraise { exception });
        self.frame.place(target);
        self.dispatch(cleanup)?;
        if normal.is_none() {
            // No run gets here, but the last test above has to land on an instruction.
            self.frame.push(Instr::Return { src: none });
        }
        self.frame.resume(normal);
        Ok(())
    }

    fn try_except(&mut self, parts: &Try<'a>) -> Res {
        if parts.handlers.is_empty() {
            return self.block(parts.body);
        }
        let protected = self.frame.protect();
        self.guarded_block(parts.body)?;
        let (end, done) = (self.frame.here(), self.frame.label());
        self.block(parts.otherwise)?;
        self.frame.jump(done);

        let exception = self.frame.temporary()?;
        self.frame.catch(protected, end, exception);
        let start = self.frame.here();
        self.decided_by(exception);
        if parts.splits_groups {
            return self.group_handlers(parts.handlers, exception, done);
        }
        for handler in parts.handlers {
            let target = self.frame.label();
            if let Some(class) = handler.class {
                let class = self.register(class)?;
                self.emit(handler.span, Instr::JumpUnlessCaught { exception, class, target });
                self.frame.top = exception + 1;
            }
            self.except_block(handler, exception, done)?;
            self.frame.place(target);
        }
        self.frame.handled(start, exception);
        self.frame.push(Instr::Reraise { exception });
        self.frame.place(done);
        self.frame.top = exception;
        Ok(())
    }

    /// `except*`: each handler gets its part of the exception, and what is left or newly raised goes on.
    fn group_handlers(&mut self, handlers: &[Handler<'a>], exception: Reg, done: Label) -> Res {
        let none = self.none();
        let parts = self.call_private("_exception_groups", "Parts", &[Operand::Reg(exception)])?;
        for handler in handlers {
            let class = self.optional(handler.class)?;
            self.frame.span = handler.span;
            let (part, next) = (self.call_method(parts, "take", &[class])?, self.frame.label());
            self.jump_compare(CompareOp::Is, Operand::Reg(part), none, true, next)?;
            let (protected, start) = (self.frame.protect(), self.frame.here());
            self.except_block(handler, part, next)?;
            self.frame.handled(start, part);
            let (end, raised) = (self.frame.here(), self.frame.temporary()?);
            self.frame.catch(protected, end, raised);
            self.call_method(parts, "add_raised", &[Operand::Reg(raised)])?;
            self.frame.place(next);
            self.frame.top = parts + 1;
        }
        let left = self.call_method(parts, "remainder", &[])?;
        self.jump_compare(CompareOp::Is, Operand::Reg(left), none, true, done)?;
        self.frame.push(Instr::Reraise { exception: left });
        self.frame.place(done);
        self.frame.top = exception;
        Ok(())
    }

    fn except_block(&mut self, handler: &Handler<'a>, exception: Reg, done: Label) -> Res {
        let Some(name) = handler.name else {
            return self.block(handler.body).map(|()| self.frame.jump(done));
        };
        self.store_name(name, Operand::Reg(exception), handler.span)?;
        let protected = self.frame.protect();
        self.frame.enclosures.push(Enclosure::Caught(name));
        self.block(handler.body)?;
        self.frame.enclosures.pop();
        let end = self.frame.here();
        self.forget_name(name)?;
        self.frame.jump(done);

        let second = self.frame.temporary()?;
        self.frame.catch(protected, end, second);
        self.forget_name(name)?;
        self.frame.push(Instr::Reraise { exception: second });
        self.frame.top = second;
        Ok(())
    }

    pub(super) fn with(&mut self, items: &[WithItem<'a>], body: Block<'a>, is_async: bool) -> Res {
        let [item, rest @ ..] = items else { return self.guarded_block(body) };
        let manager = self.fresh(item.manager)?;
        self.open_cleanup()?;
        self.frame.span = item.manager.span;
        let entered = self.enter_manager(manager, is_async)?;
        let protected = self.frame.protect();
        item.target.map_or(Ok(()), |target| self.store(target, Operand::Reg(entered)))?;
        self.frame.top = entered;
        self.with(rest, body, is_async)?;
        self.frame.top = entered;

        let (end, normal, done) = (self.frame.here(), self.frame.flow, self.frame.label());
        let Some(cleanup) = self.close_cleanup() else { return Ok(()) };
        self.frame.place(cleanup.entry);
        self.frame.span = item.manager.span;
        let none = self.none();
        self.frame.top = self.exit_manager(manager, &[none; 3], is_async)?;
        self.dispatch(cleanup)?;
        if normal.is_some() {
            self.frame.resume(normal);
        }
        self.frame.jump(done);

        let exception = self.frame.temporary()?;
        self.frame.catch(protected, end, exception);
        self.exit_with_exception(manager, exception, is_async, done)?;
        self.frame.place(done);
        Ok(())
    }

    fn enter_manager(&mut self, manager: Reg, is_async: bool) -> Res<Reg> {
        let (protected, found) = (self.frame.protect(), self.frame.label());
        let base = self.method_of(manager, if is_async { "__aenter__" } else { "__enter__" })?;
        let (end, top) = (self.frame.here(), self.frame.top);
        self.frame.jump(found);
        self.frame.catch(protected, end, base);
        let arguments = [Operand::Reg(manager), self.count(is_async.into())];
        let error = self.call_private("_syntax", "not_a_manager", &arguments)?;
        self.frame.push(Instr::Raise { exception: Some(error), cause: None });
        self.frame.place(found);
        self.frame.top = top;
        self.call_with(base, true, &[])?;
        if is_async { self.await_value(base, base, self.frame.span).map(|()| base) } else { Ok(base) }
    }

    fn exit_manager(&mut self, manager: Reg, arguments: &[Operand], is_async: bool) -> Res<Reg> {
        let result = self.call_method(manager, if is_async { "__aexit__" } else { "__exit__" }, arguments)?;
        if is_async { self.await_value(result, result, self.frame.span).map(|()| result) } else { Ok(result) }
    }

    fn exit_with_exception(&mut self, manager: Reg, exception: Reg, is_async: bool, swallowed: Label) -> Res {
        let start = self.frame.here();
        self.decided_by(exception);
        let class = self.call_private("builtins", "type", &[Operand::Reg(exception)])?;
        let arguments = [Operand::Reg(class), Operand::Reg(exception), self.none()];
        let swallows = self.exit_manager(manager, &arguments, is_async)?;
        self.jump_if(swallows, true, swallowed)?;
        self.frame.handled(start, exception);
        self.frame.push(Instr::Reraise { exception });
        Ok(())
    }
}
