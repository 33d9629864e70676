//! All that is written for a person: output, diagnostics and their colour.

mod approver;
mod console;
mod escaping;
mod piped;
mod table;

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

pub use approver::TerminalApprover;
pub use console::Console;
pub use escaping::{inert, one_line, quoted};
use serde::Serialize;
pub use table::table;

#[derive(Clone, Copy)]
pub enum Style {
    Bold = 1,
    Dim = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
    Blue = 34,
    Magenta = 35,
    Cyan = 36,
}

impl Style {
    pub fn paint(self, text: impl Display, colour: bool) -> String {
        if colour { format!("\x1b[{}m{text}\x1b[0m", self as u8) } else { text.to_string() }
    }
}

/// Whether `stream` is a terminal that can move its cursor.
pub fn is_capable(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

pub fn has_colour(stream: &impl IsTerminal) -> bool {
    is_capable(stream) && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Writes to standard output, untouched unless that is a terminal.
pub fn print(text: &str) -> io::Result<()> {
    print_styled(&if io::stdout().is_terminal() { inert(text) } else { text.into() })
}

/// Writes text whose escapes are the caller's own. A reader that has gone away is no error.
pub fn print_styled(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    unless_nobody_reads(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

fn unless_nobody_reads(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// One JSON document: indented for a person, and on one line for a program.
pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    match io::stdout().is_terminal() {
        true => print(&(serde_json::to_string_pretty(value)? + "\n")),
        false => {
            // As text, a report can be six times the size of its value, so it is never held whole.
            let mut stdout = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
            let written = serde_json::to_writer(&mut stdout, value).map_err(io::Error::from);
            unless_nobody_reads(written.and_then(|()| stdout.write_all(b"\n")).and_then(|()| stdout.flush()))
        }
    }
}

pub fn print_json_lines(values: &[impl Serialize]) -> io::Result<()> {
    values.iter().try_for_each(|value| print(&(serde_json::to_string(value)? + "\n")))
}

/// Writes to standard error. If that fails there is nowhere left to say so.
pub fn say_styled(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn say(text: impl Display) {
    say_styled(&format!("{}\n", inert(&text.to_string())));
}

pub fn error(text: impl Display) {
    labelled(Style::Red, "error:", text);
}

pub fn warning(text: impl Display) {
    labelled(Style::Yellow, "warning:", text);
}

pub fn note(text: impl Display) {
    labelled(Style::Cyan, "note:", text);
}

pub fn help(text: impl Display) {
    labelled(Style::Cyan, "help:", text);
}

fn labelled(style: Style, label: &str, text: impl Display) {
    say_styled(&format!("{} {}\n", style.paint(label, has_colour(&io::stderr())), inert(&text.to_string())));
}
