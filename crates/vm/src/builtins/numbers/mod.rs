//! Integers, floats and decimals, `math`, and the generator behind `random`.

mod combinatorics;
mod convert;
mod decimal;
mod functions;
mod math;
mod methods;
mod modular;
mod moments;
mod summation;
mod twister;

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
    moments::NATIVES,
    summation::NATIVES,
    twister::NATIVES,
];
