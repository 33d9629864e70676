//! Integers, floats and decimals, `math`, and the generator behind `random`.

mod arithmetic;
mod big;
mod combinatorics;
mod convert;
mod decimal;
mod elementary;
mod functions;
mod math;
mod methods;
mod modular;
mod number;
mod summation;
mod twister;
mod wide;

pub(crate) use arithmetic::{binary, unary};
pub(crate) use big::write_big;
pub(super) use big::{divide_to_even, ratio_to_float};
pub(super) use number::{Number, float_ratio, given};

use super::Native;

pub(super) const TABLES: &[&[Native]] = &[
    combinatorics::NATIVES,
    convert::NATIVES,
    decimal::context::NATIVES,
    decimal::methods::NATIVES,
    decimal::operators::NATIVES,
    functions::NATIVES,
    math::NATIVES,
    methods::NATIVES,
    summation::NATIVES,
    twister::NATIVES,
];
