//! Tests and branches.
//!
//! A native's result carries the labels of all that it read. So that the prelude behaves alike, each of its
//! frames gathers the labels of what decided its branches, and adds them to whatever leaves the frame.

use tidegate_grammar::{
    Span,
    ast::{self, ExprKind, Exprs, LogicalOp},
};

use super::{Emitter, Node, constants::Literal, frame::Label};
use crate::{
    bytecode::{CompareOp, Instr, Operand, Reg, UnaryOp},
    compiler::Res,
};

type Comparisons<'a> = &'a [(ast::CompareOp, Node<'a>)];

impl<'a> Emitter<'_, 'a> {
    /// In the prelude, notes that the value in `src` decided which way the code goes.
    pub(super) fn decided_by(&mut self, src: Reg) {
        if let Some(dst) = self.frame.decisions {
            self.frame.push(Instr::Join { dst, src });
            self.frame.has_decided = true;
        }
    }

    /// In the prelude, adds the labels of the decisions so far to the value in `dst`.
    pub(super) fn stamp(&mut self, dst: Reg) {
        if let Some(src) = self.frame.decisions.filter(|_| self.frame.has_decided) {
            self.frame.push(Instr::Join { dst, src });
        }
    }

    /// A register for a value that is about to leave the frame, stamped.
    pub(super) fn outgoing(&mut self, value: Operand) -> Res<Reg> {
        self.in_register(value).inspect(|reg| self.stamp(*reg))
    }

    pub(super) fn jump_if(&mut self, mut test: Reg, when: bool, target: Label) -> Res {
        if self.is_prelude() {
            let truth = self.frame.temporary()?;
            self.frame.push(Instr::Unary { op: UnaryOp::Truth, dst: truth, src: test });
            self.decided_by(truth);
            (test, self.frame.top) = (truth, truth);
        }
        self.frame.push(Instr::JumpIf { test, when, target });
        Ok(())
    }

    pub(super) fn jump_compare(
        &mut self,
        op: CompareOp,
        left: Operand,
        right: Operand,
        when: bool,
        target: Label,
    ) -> Res {
        if !self.is_prelude() {
            self.frame.push(Instr::JumpCompare { op, left, right, when, target });
            return Ok(());
        }
        let test = self.frame.temporary()?;
        self.frame.push(Instr::Compare { op, dst: test, left, right });
        self.decided_by(test);
        self.frame.push(Instr::JumpIf { test, when, target });
        self.frame.top = test;
        Ok(())
    }

    /// Jumps to `target` if the truth of `test` equals `when`, and otherwise falls through.
    pub(super) fn branch(&mut self, test: Node<'a>, when: bool, target: Label) -> Res {
        let top = self.frame.top;
        match (test.kind, Literal::of(test).and_then(Literal::truth)) {
            (_, Some(truth)) if truth == when => self.frame.jump(target),
            (_, Some(_)) => {}
            (ExprKind::Unary(ast::UnaryOp::Not, inner), _) => self.branch(inner, !when, target)?,
            (ExprKind::Logical(op, [rest @ .., last]), _) => {
                let (settles, past) = (op == LogicalOp::Or, self.frame.label());
                for value in rest {
                    self.branch(value, settles, if settles == when { target } else { past })?;
                }
                self.branch(last, when, target)?;
                self.frame.place(past);
            }
            (ExprKind::Compare(first, rest), _) => {
                self.branch_on_comparison(first, rest, when, target, test.span)?
            }
            _ => {
                let reg = self.register(test)?;
                self.frame.span = test.span;
                self.jump_if(reg, when, target)?;
            }
        }
        self.frame.top = top;
        Ok(())
    }

    fn branch_on_comparison(
        &mut self,
        first: Node<'a>,
        rest: Comparisons<'a>,
        when: bool,
        target: Label,
        span: Span,
    ) -> Res {
        let past = self.frame.label();
        self.each_comparison(first, rest, span, &mut |this, op, left, right, is_last| match is_last {
            true => this.jump_compare(op, left, right, when, target),
            false => this.jump_compare(op, left, right, false, if when { past } else { target }),
        })?;
        self.frame.place(past);
        Ok(())
    }

    pub(super) fn comparison(&mut self, first: Node<'a>, rest: Comparisons<'a>, dst: Reg, span: Span) -> Res {
        let result = if rest.len() > 1 { self.frame.scratch(dst)? } else { dst };
        let end = self.frame.label();
        self.each_comparison(first, rest, span, &mut |this, op, left, right, is_last| {
            this.frame.push(Instr::Compare { op, dst: result, left, right });
            if is_last { Ok(()) } else { this.jump_if(result, false, end) }
        })?;
        self.frame.place(end);
        self.frame.copy(dst, Operand::Reg(result));
        Ok(())
    }

    /// Evaluates each operand of `a < b < c` once, and lets `compare` write the code for each pair.
    fn each_comparison(
        &mut self,
        first: Node<'a>,
        rest: Comparisons<'a>,
        span: Span,
        compare: &mut Compare<Self>,
    ) -> Res {
        let mut left = self.operand(first)?;
        let middle = if rest.len() > 1 { self.frame.temporary()? } else { 0 };
        let top = self.frame.top;
        for (index, &(op, right)) in rest.iter().enumerate() {
            let is_last = index + 1 == rest.len();
            let searches = is_last && matches!(op, ast::CompareOp::In | ast::CompareOp::NotIn);
            let right = if searches { self.sequence_operand(right)? } else { self.operand(right)? };
            self.frame.span = span;
            compare(self, compare_op(op), left, right, is_last)?;
            left = right;
            if !is_last && self.frame.top > top {
                self.frame.copy(middle, right);
                left = Operand::Reg(middle);
            }
            self.frame.top = top;
        }
        Ok(())
    }

    /// An operand that is only searched or run over, for which a constant tuple can stand in for a list.
    pub(super) fn sequence_operand(&mut self, expr: Node<'a>) -> Res<Operand> {
        let tuple = if let ExprKind::List(items) = expr.kind { self.constant_tuple(items) } else { None };
        tuple.map_or_else(|| self.operand(expr), |tuple| Ok(Operand::Const(tuple)))
    }

    pub(super) fn logical(&mut self, op: LogicalOp, values: Exprs<'a>, dst: Reg) -> Res {
        let (result, end) = (self.frame.scratch(dst)?, self.frame.label());
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                self.jump_if(result, op == LogicalOp::Or, end)?;
            }
            self.evaluate(value, result)?;
        }
        self.frame.place(end);
        self.frame.copy(dst, Operand::Reg(result));
        Ok(())
    }

    pub(super) fn conditional(
        &mut self,
        test: Node<'a>,
        then: Node<'a>,
        otherwise: Node<'a>,
        dst: Reg,
    ) -> Res {
        let (other, end) = (self.frame.label(), self.frame.label());
        self.branch(test, false, other)?;
        self.evaluate(then, dst)?;
        self.frame.jump(end);
        self.frame.place(other);
        self.evaluate(otherwise, dst)?;
        self.frame.place(end);
        Ok(())
    }
}

/// Takes the operator, its operands, and whether this is the last pair of a chain.
type Compare<'f, E> = dyn FnMut(&mut E, CompareOp, Operand, Operand, bool) -> Res + 'f;

pub(super) fn compare_op(op: ast::CompareOp) -> CompareOp {
    match op {
        ast::CompareOp::Eq => CompareOp::Eq,
        ast::CompareOp::Ne => CompareOp::Ne,
        ast::CompareOp::Lt => CompareOp::Lt,
        ast::CompareOp::Le => CompareOp::Le,
        ast::CompareOp::Gt => CompareOp::Gt,
        ast::CompareOp::Ge => CompareOp::Ge,
        ast::CompareOp::Is => CompareOp::Is,
        ast::CompareOp::IsNot => CompareOp::IsNot,
        ast::CompareOp::In => CompareOp::In,
        ast::CompareOp::NotIn => CompareOp::NotIn,
    }
}
