//! The conditions that a calculation can meet, as bits in the order of the prelude's `_CONDITIONS`.
//!
//! The first four are all `InvalidOperation`.

pub const INVALID: u16 = 1;
pub const CONVERSION_SYNTAX: u16 = 1 << 1;
pub const DIVISION_IMPOSSIBLE: u16 = 1 << 2;
pub const DIVISION_UNDEFINED: u16 = 1 << 3;
pub const FLOAT_OPERATION: u16 = 1 << 4;
pub const DIVISION_BY_ZERO: u16 = 1 << 5;
pub const OVERFLOW: u16 = 1 << 6;
pub const UNDERFLOW: u16 = 1 << 7;
pub const SUBNORMAL: u16 = 1 << 8;
pub const INEXACT: u16 = 1 << 9;
pub const ROUNDED: u16 = 1 << 10;
pub const CLAMPED: u16 = 1 << 11;
