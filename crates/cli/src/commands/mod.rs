//! One module for each command, or family of commands.

pub mod completions;
pub mod epilogue;
pub mod policy;
pub mod prompt;
pub mod run;
pub mod stored;
