//! Tidegate's compiler, interpreter, builtins and gate. Internal: depend on `tidegate` instead.
//!
//! The crate cannot name the operating system. It computes, and hands every other wish to its host.

#![no_std]

extern crate alloc;

pub mod builtins;
pub mod bytecode;
pub mod check;
pub mod compiler;
pub mod engine;
pub mod gate;
pub mod machine;
pub mod prelude;
