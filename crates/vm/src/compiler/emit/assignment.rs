//! Assignment, unpacking and `del`.

use alloc::vec::Vec;

use tidegate_grammar::{
    Span,
    ast::{BinaryOp, ExprKind, Exprs},
};

use super::{
    Emitter, Node,
    expression::{binary_op, is_made_of},
};
use crate::{
    bytecode::{Instr, Name, Operand, Reg},
    compiler::{CompileError, Res},
};

/// The most values that `a, b = x, y` moves without a tuple.
const MAX_PARALLEL: usize = 12;

impl<'a> Emitter<'_, 'a> {
    pub(super) fn assign(&mut self, targets: &[Node<'a>], value: Node<'a>) -> Res {
        let [target] = targets else {
            let value = Operand::Reg(self.fresh(value)?);
            return targets.iter().try_for_each(|target| self.store(target, value));
        };
        if let Some(reg) = self.local_target(target) {
            return self.evaluate(value, reg).map(|()| self.frame.mark_bound(reg, true));
        }
        let is_plain = |items: Exprs| items.iter().all(|item| !matches!(item.kind, ExprKind::Starred(_)));
        match (target.kind, value.kind) {
            (ExprKind::Tuple(targets), ExprKind::Tuple(values))
                if targets.len() == values.len()
                    && targets.len() <= MAX_PARALLEL
                    && is_plain(targets)
                    && is_plain(values) =>
            {
                self.assign_in_parallel(targets, values)
            }
            _ => self.operand(value).and_then(|value| self.store(target, value)),
        }
    }

    /// A value goes straight to its variable where nothing could notice that it arrived early.
    fn assign_in_parallel(&mut self, targets: Exprs<'a>, values: Exprs<'a>) -> Res {
        let locals: Option<Vec<Reg>> = targets.iter().map(|target| self.local_target(target)).collect();
        let mut waiting = Vec::new();
        for (index, (target, value)) in targets.iter().zip(values).enumerate() {
            let later = &values[index + 1..];
            let direct = locals.as_ref().filter(|locals| {
                locals.iter().filter(|reg| **reg == locals[index]).count() == 1
                    && (later.is_empty() || !self.frame.in_try)
                    && later.iter().all(|value| ignores(value, target))
            });
            match direct.map(|locals| locals[index]) {
                Some(reg) => self.evaluate(value, reg).map(|()| self.frame.mark_bound(reg, true))?,
                None => waiting.push((*target, self.fresh(value)?)),
            }
        }
        waiting.into_iter().try_for_each(|(target, reg)| self.store(target, Operand::Reg(reg)))
    }

    pub(super) fn store(&mut self, target: Node<'a>, value: Operand) -> Res {
        let top = self.frame.top;
        match target.kind {
            ExprKind::Name(name) => self.store_name(name, value, target.span)?,
            ExprKind::Starred(inner) => self.store(inner, value)?,
            ExprKind::Tuple(items) | ExprKind::List(items) => self.unpack(items, value, target.span)?,
            _ => {
                let slot = self.slot(target)?;
                self.store_slot(slot, value, target.span)?;
            }
        }
        self.frame.top = top;
        Ok(())
    }

    fn unpack(&mut self, items: Exprs<'a>, value: Operand, span: Span) -> Res {
        self.frame.span = span;
        let src = self.in_register(value)?;
        let star = items.iter().position(|item| matches!(item.kind, ExprKind::Starred(_)));
        // Once a target needs code of its own, those after it must wait their turn.
        let mut targets: Vec<Reg> = items.iter().map_while(|item| self.local_target(item)).collect();
        for _ in targets.len()..items.len() {
            targets.push(self.frame.temporary()?);
        }
        self.unpack_into(src, &targets, star)?;
        items.iter().zip(targets).try_for_each(|(item, reg)| self.store(item, Operand::Reg(reg)))
    }

    pub(super) fn unpack_into(&mut self, src: Reg, targets: &[Reg], star: Option<usize>) -> Res {
        if u8::try_from(targets.len()).is_err() {
            return Err(self.frame.too_many_values());
        }
        self.frame.push(Instr::Unpack { src, targets: targets.into(), star: star.map(|index| index as u8) });
        Ok(())
    }

    /// Evaluates the parts of an attribute or an item that is a target.
    fn slot(&mut self, target: Node<'a>) -> Res<Slot> {
        Ok(match target.kind {
            ExprKind::Attribute(object, name) => {
                Slot::Attribute(self.register(object)?, self.attribute(name))
            }
            ExprKind::Subscript(object, key) => Slot::Item(self.register(object)?, self.operand(key)?),
            _ => return Err(CompileError::syntax(target.span, "cannot assign to expression")),
        })
    }

    fn store_slot(&mut self, slot: Slot, value: Operand, span: Span) -> Res {
        let value = self.outgoing(value)?;
        self.stamp(slot.object());
        self.emit(
            span,
            match slot {
                Slot::Attribute(object, name) => Instr::SetAttr { object, name, value },
                Slot::Item(object, key) => Instr::SetItem { object, key, value },
            },
        );
        Ok(())
    }

    pub(super) fn augment(&mut self, target: Node<'a>, op: BinaryOp, value: Node<'a>, span: Span) -> Res {
        let (op, in_place) = (binary_op(op), true);
        if let ExprKind::Name(name) = target.kind {
            let left = self.register(target)?;
            let (dst, right) = (self.local_target(target).unwrap_or(left), self.operand(value)?);
            self.emit(span, Instr::Binary { op, in_place, dst, left: Operand::Reg(left), right });
            return self.store_name(name, Operand::Reg(dst), span);
        }
        let (slot, dst) = (self.slot(target)?, self.frame.temporary()?);
        self.emit(
            target.span,
            match slot {
                Slot::Attribute(object, name) => Instr::GetAttr { dst, object, name },
                Slot::Item(object, key) => Instr::GetItem { dst, object, key },
            },
        );
        let right = self.operand(value)?;
        self.emit(span, Instr::Binary { op, in_place, dst, left: Operand::Reg(dst), right });
        self.store_slot(slot, Operand::Reg(dst), target.span)
    }

    pub(super) fn delete(&mut self, target: Node<'a>) -> Res {
        let top = self.frame.top;
        match target.kind {
            ExprKind::Name(name) => self.delete_name(name, target.span)?,
            ExprKind::Tuple(items) | ExprKind::List(items) => {
                items.iter().try_for_each(|item| self.delete(item))?
            }
            _ => {
                let slot = self.slot(target)?;
                self.stamp(slot.object());
                self.emit(
                    target.span,
                    match slot {
                        Slot::Attribute(object, name) => Instr::DeleteAttr { object, name },
                        Slot::Item(object, key) => Instr::DeleteItem { object, key },
                    },
                );
            }
        }
        self.frame.top = top;
        Ok(())
    }
}

#[derive(Clone, Copy)]
enum Slot {
    Attribute(Reg, Name),
    Item(Reg, Operand),
}

impl Slot {
    fn object(self) -> Reg {
        let (Self::Attribute(object, _) | Self::Item(object, _)) = self;
        object
    }
}

/// Whether `value` is sure neither to read nor to write the variable `target`.
fn ignores(value: Node, target: Node) -> bool {
    is_made_of(value, &|node| match (node.kind, target.kind) {
        (ExprKind::Name(read), ExprKind::Name(name)) => read != name,
        (kind, _) => !matches!(kind, ExprKind::Walrus(..) | ExprKind::Comprehension(_) | ExprKind::Lambda(_)),
    })
}
