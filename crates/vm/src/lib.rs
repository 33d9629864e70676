//! Tidegate's compiler, interpreter, builtins and gate. Internal: depend on `tidegate` instead.
//!
//! The crate cannot name the operating system. It computes, and hands every other wish to its host.
//!
//! A module uses only those before it: `bytecode`, `prelude`, `engine`, `builtins`, `registry`, `run_state`,
//! `boundary`, `gate`, `host_builtins`, `natives`, `compiler`, `check`, `machine`.

#![no_std]

extern crate alloc;

mod boundary;
pub mod builtins;
pub mod bytecode;
pub mod check;
pub mod compiler;
pub mod engine;
pub mod gate;
mod host_builtins;
pub mod machine;
pub mod natives;
pub mod prelude;
mod registry;
mod run_state;
