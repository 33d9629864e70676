//! Lists, tuples, sets, dicts and f-strings that are written out.

use alloc::vec::Vec;

use tidegate_grammar::{
    Span,
    ast::{self, Entry, ExprKind},
};

use super::{Emitter, Node, expression::is_made_of};
use crate::{
    bytecode::{Conversion, Instr, Operand, Piece, Reg},
    compiler::Res,
};

/// A long display is built in batches that hold at most this many temporaries.
const BATCH_REGISTERS: Reg = 24;
/// And at most this many operands, so that no one instruction does much work.
const BATCH_OPERANDS: usize = 200;
/// Above this register, batches shrink to one item, to leave room for those nested inside.
const CROWDED: Reg = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Collection {
    List,
    Tuple,
    Set,
    Dict,
    /// The keywords of a call: a dict in which no key may repeat.
    Keywords,
}

/// A collection under construction in `target`.
pub(super) struct Batches {
    kind: Collection,
    target: Reg,
    /// The top of the registers when no batch is pending.
    base: Reg,
    pub pending: Vec<Operand>,
    started: bool,
    span: Span,
}

impl<'a> Emitter<'_, 'a> {
    pub(super) fn start_batches(&mut self, kind: Collection, dst: Reg, span: Span) -> Res<Batches> {
        let target = self.frame.scratch(dst)?;
        Ok(Batches { kind, target, base: self.frame.top, pending: Vec::new(), started: false, span })
    }

    fn is_full(&self, base: Reg, operands: usize) -> bool {
        let top = self.frame.top;
        top - base >= BATCH_REGISTERS || operands >= BATCH_OPERANDS || (top > base && top > CROWDED)
    }

    /// Makes room for one more item.
    pub(super) fn make_room(&mut self, batches: &mut Batches) -> Res {
        if self.is_full(batches.base, batches.pending.len()) { self.flush(batches) } else { Ok(()) }
    }

    fn flush(&mut self, batches: &mut Batches) -> Res {
        if batches.started && batches.pending.is_empty() {
            return Ok(());
        }
        let dst = if batches.started { self.frame.temporary()? } else { batches.target };
        let kind = if batches.kind == Collection::Tuple { Collection::List } else { batches.kind };
        self.emit(batches.span, build(kind, dst, core::mem::take(&mut batches.pending)));
        if batches.started {
            self.extend(batches, dst);
        }
        batches.started = true;
        self.frame.top = batches.base;
        Ok(())
    }

    fn extend(&mut self, batches: &Batches, items: Reg) {
        let target = batches.target;
        let is_call = batches.kind == Collection::Keywords;
        self.emit(
            batches.span,
            if is_call { Instr::MergeKeywords { target, items } } else { Instr::Extend { target, items } },
        );
    }

    /// Adds the contents of a `*` or `**` operand.
    pub(super) fn spread(&mut self, batches: &mut Batches, value: Node<'a>) -> Res {
        self.flush(batches)?;
        let items = self.register(value)?;
        self.extend(batches, items);
        self.frame.top = batches.base;
        Ok(())
    }

    pub(super) fn finish_batches(&mut self, mut batches: Batches, dst: Reg) -> Res {
        if batches.started {
            self.flush(&mut batches)?;
            match batches.kind {
                Collection::Tuple => self.frame.push(Instr::ListToTuple { dst, src: batches.target }),
                _ => self.frame.copy(dst, Operand::Reg(batches.target)),
            }
        } else {
            self.emit(batches.span, build(batches.kind, dst, batches.pending));
        }
        self.frame.top = batches.base;
        Ok(())
    }

    pub(super) fn collection(&mut self, kind: Collection, items: &[Node<'a>], dst: Reg, span: Span) -> Res {
        let mut batches = self.start_batches(kind, dst, span)?;
        for item in items {
            if let ExprKind::Starred(inner) = item.kind {
                self.spread(&mut batches, inner)?;
            } else {
                self.make_room(&mut batches)?;
                batches.pending.push(self.operand(item)?);
            }
        }
        self.finish_batches(batches, dst)
    }

    pub(super) fn dict(&mut self, entries: &[Entry<'a>], dst: Reg, span: Span) -> Res {
        let mut batches = self.start_batches(Collection::Dict, dst, span)?;
        for entry in entries {
            if let Some(key) = entry.key {
                self.make_room(&mut batches)?;
                batches.pending.push(self.operand(key)?);
                batches.pending.push(self.operand(entry.value)?);
            } else {
                self.spread(&mut batches, entry.value)?;
            }
        }
        self.finish_batches(batches, dst)
    }

    pub(super) fn f_string(&mut self, parts: &[ast::Piece<'a>], dst: Reg, span: Span) -> Res {
        let (so_far, mut pieces) =
            (self.frame.scratch(dst)?, Vec::with_capacity(parts.len().min(BATCH_OPERANDS)));
        let base = self.frame.top;
        let mut holds_objects = false;
        for part in parts {
            // A field must be formatted before a later one's code can change the object in it.
            let may_change = matches!(*part, ast::Piece::Field { value, spec, .. }
                if holds_objects && !(self.changes_nothing(value) && spec.is_none_or(|spec| self.changes_nothing(spec))));
            if may_change || self.is_full(base, pieces.len()) {
                self.emit(
                    span,
                    Instr::BuildString { dst: so_far, pieces: core::mem::take(&mut pieces).into() },
                );
                pieces.push(Piece { value: Operand::Reg(so_far), conversion: Conversion::None, spec: None });
                (self.frame.top, holds_objects) = (base, false);
            }
            pieces.push(self.piece(part)?);
            holds_objects |= matches!(part, ast::Piece::Field { .. });
        }
        self.emit(span, Instr::BuildString { dst, pieces: pieces.into() });
        Ok(())
    }

    fn piece(&mut self, part: &ast::Piece<'a>) -> Res<Piece> {
        Ok(match *part {
            ast::Piece::Text(text) => {
                Piece { value: self.text(text), conversion: Conversion::None, spec: None }
            }
            ast::Piece::Field { value, conversion, spec } => Piece {
                value: self.operand(value)?,
                conversion: match conversion {
                    ast::Conversion::None => Conversion::None,
                    ast::Conversion::Str => Conversion::Str,
                    ast::Conversion::Repr => Conversion::Repr,
                    ast::Conversion::Ascii => Conversion::Ascii,
                },
                spec: spec.map(|spec| self.operand(spec)).transpose()?,
            },
        })
    }

    fn changes_nothing(&self, expr: Node<'a>) -> bool {
        is_made_of(expr, &|node| match node.kind {
            ExprKind::Call(callee, _) => {
                matches!(callee.kind, ExprKind::Name(name @ ("len" | "round" | "abs" | "int" | "float" | "str"))
                    if self.scopes.is_builtin(self.scope, name))
            }
            ExprKind::Await(_) | ExprKind::Yield(_) | ExprKind::YieldFrom(_) => false,
            ExprKind::Comprehension(_) | ExprKind::Lambda(_) | ExprKind::Starred(_) => false,
            _ => true,
        })
    }
}

pub(super) fn build(kind: Collection, dst: Reg, items: Vec<Operand>) -> Instr {
    let items = items.into();
    match kind {
        Collection::List => Instr::BuildList { dst, items },
        Collection::Tuple => Instr::BuildTuple { dst, items },
        Collection::Set => Instr::BuildSet { dst, items },
        Collection::Dict | Collection::Keywords => Instr::BuildDict { dst, items },
    }
}
