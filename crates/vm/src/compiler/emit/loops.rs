//! Loops. Each tests at its bottom, so that one pass takes one jump.

use tidegate_grammar::{
    Span,
    ast::{Block, Branch, Loop},
};

use super::{Emitter, Node, frame::Label, unwinding::Enclosure};
use crate::{
    bytecode::{Instr, Operand, Reg},
    compiler::Res,
};

/// A `for` whose body is being written.
pub(super) struct OpenLoop {
    /// Where the next item is fetched.
    pub next: Label,
    body: Label,
    state: Reg,
    item: Reg,
    is_async: bool,
    span: Span,
}

impl<'a> Emitter<'_, 'a> {
    /// Begins to iterate over `source`, and gives the register of the state.
    pub(super) fn start_loop(&mut self, source: Operand, is_async: bool, span: Span) -> Res<Reg> {
        self.frame.span = span;
        let src = self.in_register(source)?;
        if is_async {
            return self.call_private("_syntax", "async_iterator", &[Operand::Reg(src)]);
        }
        let state =
            if src + 1 == self.frame.top { self.frame.scratch(src)? } else { self.frame.temporary()? };
        self.frame.temporary()?;
        self.frame.push(Instr::StartLoop { state, src });
        Ok(state)
    }

    pub(super) fn open_loop(
        &mut self,
        state: Reg,
        target: Node<'a>,
        is_async: bool,
        span: Span,
    ) -> Res<OpenLoop> {
        let item = self.local_target(target).map_or_else(|| self.frame.temporary(), Ok)?;
        let (next, entry) = (self.frame.label(), self.frame.flow);
        self.frame.jump(next);
        let body = self.frame.loop_head(entry);
        self.decided_by(state);
        self.store(target, Operand::Reg(item))?;
        Ok(OpenLoop { next, body, state, item, is_async, span })
    }

    /// Ends the body. The code after this runs when the items have run out.
    pub(super) fn close_loop(&mut self, open: &OpenLoop) -> Res {
        self.frame.place(open.next);
        self.frame.span = open.span;
        if open.is_async {
            self.next_async_item(open)?;
        } else {
            self.frame.push(Instr::NextItem { dst: open.item, state: open.state, body: open.body });
        }
        self.decided_by(open.state);
        Ok(())
    }

    fn next_async_item(&mut self, open: &OpenLoop) -> Res {
        let protected = self.frame.protect();
        let pending = self.call_method(open.state, "__anext__", &[])?;
        self.await_value(pending, open.item, open.span)?;
        let end = self.frame.here();
        self.frame.jump(open.body);

        let (exception, other, done) = (pending, self.frame.label(), self.frame.label());
        self.frame.catch(protected, end, exception);
        let class = self.load_private("builtins", "StopAsyncIteration")?;
        self.frame.push(Instr::JumpUnlessCaught { exception, class, target: other });
        self.frame.jump(done);
        self.frame.place(other);
        self.frame.push(Instr::Reraise { exception });
        self.frame.place(done);
        self.decided_by(exception);
        self.frame.top = pending;
        Ok(())
    }

    pub(super) fn for_statement(&mut self, parts: &Loop<'a>) -> Res {
        let (source, span) = (self.sequence_operand(parts.iterable)?, parts.iterable.span);
        let state = self.start_loop(source, parts.is_async, span)?;
        let open = self.open_loop(state, parts.target, parts.is_async, span)?;
        let end = self.loop_body(parts.body, open.next)?;
        self.close_loop(&open)?;
        self.block(parts.otherwise)?;
        self.frame.place(end);
        Ok(())
    }

    pub(super) fn while_statement(&mut self, branch: &Branch<'a>, otherwise: Block<'a>) -> Res {
        let (next, done) = (self.frame.label(), self.frame.label());
        self.branch(branch.test, false, done)?;
        let body = self.frame.loop_head(self.frame.flow);
        let end = self.loop_body(branch.body, next)?;
        self.frame.place(next);
        self.branch(branch.test, true, body)?;
        self.frame.place(done);
        self.block(otherwise)?;
        self.frame.place(end);
        Ok(())
    }

    /// Gives the label that a `break` goes to.
    fn loop_body(&mut self, body: Block<'a>, next: Label) -> Res<Label> {
        let end = self.frame.label();
        self.frame.enclosures.push(Enclosure::Loop { next, end });
        self.block(body)?;
        self.frame.enclosures.pop();
        Ok(end)
    }
}
