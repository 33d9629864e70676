//! Expressions, and where their values go.

use smallvec::SmallVec;
use tidegate_grammar::{
    Span,
    ast::{self, ExprKind},
};

use super::{Emitter, Node, constants::Literal, display::Collection, variables::Place};
use crate::{
    bytecode::{BinaryOp, Instr, Operand, Reg, UnaryOp},
    compiler::{CompileError, Res},
};

impl<'a> Emitter<'_, 'a> {
    /// A constant or a variable, which an instruction can read where it is.
    fn in_place(&mut self, expr: Node<'a>) -> Option<Operand> {
        let ExprKind::Name(name) = expr.kind else { return self.constant(expr).map(Operand::Const) };
        let Place::Local { reg, volatile: false } = self.place_of(name) else { return None };
        self.ensure_bound(reg, name, expr.span);
        Some(Operand::Reg(reg))
    }

    /// Evaluates an expression wherever is cheapest. A temporary stays taken until the caller frees it.
    pub(super) fn operand(&mut self, expr: Node<'a>) -> Res<Operand> {
        match self.in_place(expr) {
            Some(operand) => Ok(operand),
            None => self.fresh(expr).map(Operand::Reg),
        }
    }

    /// As `operand`, for the first operand of a value that ends in `dst`. Chains thus need one register.
    pub(super) fn first_operand(&mut self, expr: Node<'a>, dst: Reg) -> Res<Operand> {
        if let Some(operand) = self.in_place(expr) {
            return Ok(operand);
        }
        let reg = self.frame.scratch(dst)?;
        self.evaluate(expr, reg).map(|()| Operand::Reg(reg))
    }

    pub(super) fn first_register(&mut self, expr: Node<'a>, dst: Reg) -> Res<Reg> {
        match self.first_operand(expr, dst)? {
            Operand::Reg(reg) => Ok(reg),
            constant => self.frame.scratch(dst).inspect(|reg| self.frame.copy(*reg, constant)),
        }
    }

    pub(super) fn register(&mut self, expr: Node<'a>) -> Res<Reg> {
        self.operand(expr).and_then(|operand| self.in_register(operand))
    }

    pub(super) fn in_register(&mut self, operand: Operand) -> Res<Reg> {
        match operand {
            Operand::Reg(reg) => Ok(reg),
            constant => self.frame.temporary().inspect(|reg| self.frame.copy(*reg, constant)),
        }
    }

    /// Evaluates an expression into a new temporary.
    pub(super) fn fresh(&mut self, expr: Node<'a>) -> Res<Reg> {
        let reg = self.frame.temporary()?;
        self.evaluate(expr, reg).map(|()| reg)
    }

    /// A missing expression is `None`.
    pub(super) fn optional(&mut self, expr: Option<Node<'a>>) -> Res<Operand> {
        match expr {
            Some(expr) => self.operand(expr),
            None => Ok(self.none()),
        }
    }

    /// Evaluates an expression into `dst`.
    pub(super) fn evaluate(&mut self, expr: Node<'a>, dst: Reg) -> Res {
        let (top, span) = (self.frame.top, expr.span);
        if let Some(constant) = self.constant(expr) {
            self.emit(span, Instr::Move { dst, src: Operand::Const(constant) });
            return Ok(());
        }
        let result = match expr.kind {
            ExprKind::Name(name) => self.load_name(name, dst, span),
            ExprKind::FString(pieces) => self.f_string(pieces, dst, span),
            ExprKind::Tuple(items) => self.collection(Collection::Tuple, items, dst, span),
            ExprKind::List(items) => self.collection(Collection::List, items, dst, span),
            ExprKind::Set(items) => self.collection(Collection::Set, items, dst, span),
            ExprKind::Dict(entries) => self.dict(entries, dst, span),
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension, dst, span),
            ExprKind::Unary(op, value) => self.unary(op, value, dst, span),
            ExprKind::Binary(..) => self.operator_chain(expr, dst),
            ExprKind::Logical(op, values) => self.logical(op, values, dst),
            ExprKind::Compare(first, rest) => self.comparison(first, rest, dst, span),
            ExprKind::Conditional { test, then, otherwise } => self.conditional(test, then, otherwise, dst),
            ExprKind::Lambda(function) => self.function(function, dst),
            ExprKind::Walrus(name, value) => self.walrus(name, value, dst, span),
            ExprKind::Attribute(object, name) => {
                self.get_attribute(object, name, dst, self.member_span(expr, span))
            }
            ExprKind::Subscript(object, key) => self.subscript(object, key, dst, span),
            ExprKind::Slice(ref parts) => self.slice(parts, dst, span),
            ExprKind::Call(callee, arguments) => {
                self.call(callee, arguments, dst, self.member_span(callee, span))
            }
            ExprKind::Await(value) => {
                self.first_register(value, dst).and_then(|src| self.await_value(src, dst, span))
            }
            ExprKind::Yield(value) => {
                self.optional(value).and_then(|value| self.yield_value(value, dst, span))
            }
            ExprKind::YieldFrom(source) => self.yield_from(source, dst, span),
            _ => Err(CompileError::syntax(span, "invalid syntax")),
        };
        self.frame.top = top;
        result
    }

    /// In a chain that runs over several lines, a step belongs to the line of its attribute's name.
    fn member_span(&self, member: Node, whole: Span) -> Span {
        let ExprKind::Attribute(_, name) = member.kind else { return whole };
        let start = member.span.end - name.len() as u32;
        let next_break = self.line_ends.get(self.line_ends.partition_point(|end| *end < whole.start));
        if next_break.is_some_and(|end| *end < start) { Span { start, ..whole } } else { whole }
    }

    fn unary(&mut self, op: ast::UnaryOp, value: Node<'a>, dst: Reg, span: Span) -> Res {
        let op = match op {
            ast::UnaryOp::Neg => UnaryOp::Neg,
            ast::UnaryOp::Pos => UnaryOp::Pos,
            ast::UnaryOp::Invert => UnaryOp::Invert,
            ast::UnaryOp::Not => UnaryOp::Not,
        };
        let src = self.first_register(value, dst)?;
        self.emit(span, Instr::Unary { op, dst, src });
        Ok(())
    }

    fn operator_chain(&mut self, mut expr: Node<'a>, dst: Reg) -> Res {
        let mut steps = SmallVec::<[Node; 4]>::new();
        while let ExprKind::Binary(_, left, _) = expr.kind
            && Literal::of(expr).is_none()
        {
            steps.push(expr);
            expr = left;
        }
        let running = if steps.len() > 1 { self.frame.scratch(dst)? } else { dst };
        let mut left = self.first_operand(expr, running)?;
        let top = self.frame.top;
        while let Some(&ast::Expr { kind: ExprKind::Binary(op, _, right), span, .. }) = steps.pop() {
            let right = self.operand(right)?;
            let dst = if steps.is_empty() { dst } else { running };
            self.emit(span, Instr::Binary { op: binary_op(op), in_place: false, dst, left, right });
            left = Operand::Reg(dst);
            self.frame.top = top;
        }
        Ok(())
    }

    fn walrus(&mut self, name: &'a str, value: Node<'a>, dst: Reg, span: Span) -> Res {
        let value = self.first_operand(value, dst)?;
        self.store_name(name, value, span)?;
        self.frame.copy(dst, value);
        Ok(())
    }

    fn get_attribute(&mut self, object: Node<'a>, name: &'a str, dst: Reg, span: Span) -> Res {
        let (object, name) = (self.first_register(object, dst)?, self.attribute(name));
        self.emit(span, Instr::GetAttr { dst, object, name });
        Ok(())
    }

    fn subscript(&mut self, object: Node<'a>, key: Node<'a>, dst: Reg, span: Span) -> Res {
        let object = self.first_register(object, dst)?;
        let instruction = match key.kind {
            ExprKind::Slice([start, stop, None]) => {
                Instr::GetSlice { dst, object, start: self.optional(start)?, stop: self.optional(stop)? }
            }
            _ => Instr::GetItem { dst, object, key: self.operand(key)? },
        };
        self.emit(span, instruction);
        Ok(())
    }

    fn slice(&mut self, &[start, stop, step]: &[Option<Node<'a>>; 3], dst: Reg, span: Span) -> Res {
        let (start, stop, step) = (self.optional(start)?, self.optional(stop)?, self.optional(step)?);
        self.emit(span, Instr::BuildSlice { dst, start, stop, step });
        Ok(())
    }

    pub(super) fn await_value(&mut self, src: Reg, dst: Reg, span: Span) -> Res {
        let source = self.frame.scratch(dst)?;
        self.emit(span, Instr::GetAwaitable { dst: source, src });
        self.emit(span, Instr::Delegate { dst, source });
        Ok(())
    }

    pub(super) fn yield_value(&mut self, value: Operand, dst: Reg, span: Span) -> Res {
        let src = self.outgoing(value)?;
        self.emit(span, Instr::Yield { dst, src });
        Ok(())
    }

    fn yield_from(&mut self, iterable: Node<'a>, dst: Reg, span: Span) -> Res {
        let iterable = self.operand(iterable)?;
        let (src, source) = (self.outgoing(iterable)?, self.frame.scratch(dst)?);
        self.emit(span, Instr::GetIterator { dst: source, src });
        self.emit(span, Instr::Delegate { dst, source });
        Ok(())
    }
}

pub(super) fn binary_op(op: ast::BinaryOp) -> BinaryOp {
    match op {
        ast::BinaryOp::Add => BinaryOp::Add,
        ast::BinaryOp::Sub => BinaryOp::Sub,
        ast::BinaryOp::Mul => BinaryOp::Mul,
        ast::BinaryOp::Div => BinaryOp::Div,
        ast::BinaryOp::FloorDiv => BinaryOp::FloorDiv,
        ast::BinaryOp::Mod => BinaryOp::Mod,
        ast::BinaryOp::Pow => BinaryOp::Pow,
        ast::BinaryOp::MatMul => BinaryOp::MatMul,
        ast::BinaryOp::Shl => BinaryOp::Shl,
        ast::BinaryOp::Shr => BinaryOp::Shr,
        ast::BinaryOp::And => BinaryOp::And,
        ast::BinaryOp::Or => BinaryOp::Or,
        ast::BinaryOp::Xor => BinaryOp::Xor,
    }
}

/// Whether every node of a small expression passes `test`. A large one counts as failing, to bound the cost.
pub(super) fn is_made_of<'a>(expr: Node<'a>, test: &dyn Fn(Node<'a>) -> bool) -> bool {
    fn visit<'a>(expr: Node<'a>, test: &dyn Fn(Node<'a>) -> bool, budget: &mut u8) -> Result<(), ()> {
        *budget = budget.checked_sub(1).filter(|_| test(expr)).ok_or(())?;
        expr.try_each_operand(&mut |operand| visit(operand, test, budget))
    }
    visit(expr, test, &mut 24).is_ok()
}
