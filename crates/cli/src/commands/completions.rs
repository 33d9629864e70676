//! `tidegate completions`

use clap::CommandFactory;

use crate::arguments::Arguments;
use crate::failure::Exit;
use crate::terminal;

pub fn print(shell: clap_complete::Shell) -> Exit {
    // Through a buffer, since the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "tidegate", &mut script);
    terminal::print(&String::from_utf8_lossy(&script))?;
    Ok(0)
}
