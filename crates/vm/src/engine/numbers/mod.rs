//! What the operators need of integers and floats.

pub mod arithmetic;
pub mod big;
pub mod elementary;
pub mod number;
pub mod wide;
