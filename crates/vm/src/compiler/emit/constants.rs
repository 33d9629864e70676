//! The tables of names and constants, and the expressions that need no code.

use alloc::{boxed::Box, format};

use num_bigint::BigInt;
use tidegate_grammar::ast::{BinaryOp, Block, ExprKind, Exprs, UnaryOp};

use super::{Emitter, Node};
use crate::bytecode::{Const, Constant, Name, Operand};

/// How far into an expression folding looks. Each level of the tree asks again, so this bounds the cost.
const FOLD_DEPTH: u8 = 4;

/// A constant that is entered in the table only once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Literal<'a> {
    None,
    Ellipsis,
    Bool(bool),
    Int(i64),
    Big(&'a str, u32),
    /// The bits, so that `0.0` and `-0.0` differ.
    Float(u64),
    Str(&'a str),
    Bytes(&'a [u8]),
}

impl<'a> Literal<'a> {
    pub fn of(expr: Node<'a>) -> Option<Self> {
        Self::fold(expr, FOLD_DEPTH)
    }

    fn fold(expr: Node<'a>, depth: u8) -> Option<Self> {
        let operand = |operand| Self::fold(operand, depth.checked_sub(1)?);
        Some(match expr.kind {
            ExprKind::None => Self::None,
            ExprKind::Ellipsis => Self::Ellipsis,
            ExprKind::Bool(value) => Self::Bool(value),
            ExprKind::Int(value) => Self::Int(value),
            ExprKind::BigInt { digits, radix } => Self::Big(digits, radix),
            ExprKind::Float(value) => Self::Float(value.to_bits()),
            ExprKind::Str(text) => Self::Str(text),
            ExprKind::Bytes(bytes) => Self::Bytes(bytes),
            ExprKind::Unary(UnaryOp::Neg, value) => match operand(value)? {
                Self::Int(value) => Self::Int(value.checked_neg()?),
                Self::Float(bits) => Self::Float((-f64::from_bits(bits)).to_bits()),
                _ => return None,
            },
            ExprKind::Binary(op, left, right) => match (operand(left)?, operand(right)?) {
                (Self::Int(left), Self::Int(right)) => Self::Int(arithmetic(op, left, right)?),
                _ => return None,
            },
            _ => return None,
        })
    }

    pub fn truth(self) -> Option<bool> {
        match self {
            Self::None => Some(false),
            Self::Bool(value) => Some(value),
            Self::Int(value) => Some(value != 0),
            _ => None,
        }
    }
}

fn arithmetic(op: BinaryOp, left: i64, right: i64) -> Option<i64> {
    match op {
        BinaryOp::Add => left.checked_add(right),
        BinaryOp::Sub => left.checked_sub(right),
        BinaryOp::Mul => left.checked_mul(right),
        BinaryOp::Pow => left.checked_pow(right.try_into().ok()?),
        BinaryOp::Shl => left.checked_mul(2_i64.checked_pow(right.try_into().ok()?)?),
        _ => None,
    }
}

fn is_constant(expr: Node, depth: u8) -> bool {
    match expr.kind {
        ExprKind::Tuple(items) => depth > 0 && items.iter().all(|item| is_constant(item, depth - 1)),
        _ => Literal::of(expr).is_some(),
    }
}

impl<'a> Emitter<'_, 'a> {
    pub(super) fn name(&mut self, text: &'a str) -> Name {
        *self.names.entry(text).or_insert_with(|| {
            self.program.names.push(text.into());
            self.program.names.len() as Name - 1
        })
    }

    /// Inside a class, `__x` stands for `_Class__x`.
    pub(super) fn private(&self, text: &'a str) -> &'a str {
        match self.class.map(|(class, _)| class.trim_start_matches('_')) {
            // The bound keeps a huge class name from being copied for each attribute.
            Some(class)
                if text.starts_with("__") && !text.ends_with("__") && (1..256).contains(&class.len()) =>
            {
                self.tree.arena.alloc_str(&format!("_{class}{text}"))
            }
            _ => text,
        }
    }

    pub(super) fn attribute(&mut self, text: &'a str) -> Name {
        self.name(self.private(text))
    }

    fn intern(&mut self, literal: Literal<'a>) -> Const {
        *self.constants.entry(literal).or_insert_with(|| {
            self.program.constants.push(match literal {
                Literal::None => Constant::None,
                Literal::Ellipsis => Constant::Ellipsis,
                Literal::Bool(value) => Constant::Bool(value),
                Literal::Int(value) => Constant::Int(value),
                Literal::Big(digits, radix) => {
                    Constant::Big(BigInt::parse_bytes(digits.as_bytes(), radix).unwrap_or_default())
                }
                Literal::Float(bits) => Constant::Float(f64::from_bits(bits)),
                Literal::Str(text) => Constant::Str(text.into()),
                Literal::Bytes(bytes) => Constant::Bytes(bytes.into()),
            });
            self.program.constants.len() as Const - 1
        })
    }

    pub(super) fn literal(&mut self, literal: Literal<'a>) -> Operand {
        Operand::Const(self.intern(literal))
    }

    pub(super) fn none(&mut self) -> Operand {
        self.literal(Literal::None)
    }

    pub(super) fn text(&mut self, text: &'a str) -> Operand {
        self.literal(Literal::Str(text))
    }

    pub(super) fn count(&mut self, count: usize) -> Operand {
        self.literal(Literal::Int(count as i64))
    }

    pub(super) fn docstring(&mut self, body: Block<'a>) -> Operand {
        self.literal(body.first().and_then(|first| first.as_string()).map_or(Literal::None, Literal::Str))
    }

    /// The value of an expression, if it is known now.
    pub(super) fn constant(&mut self, expr: Node<'a>) -> Option<Const> {
        match expr.kind {
            ExprKind::Tuple(items) => self.constant_tuple(items),
            _ => Literal::of(expr).map(|literal| self.intern(literal)),
        }
    }

    pub(super) fn constant_tuple(&mut self, items: Exprs<'a>) -> Option<Const> {
        if !items.iter().all(|item| is_constant(item, FOLD_DEPTH)) {
            return None;
        }
        let items = items.iter().map(|item| self.constant(item)).collect::<Option<Box<[Const]>>>()?;
        self.program.constants.push(Constant::Tuple(items));
        Some(self.program.constants.len() as Const - 1)
    }
}
