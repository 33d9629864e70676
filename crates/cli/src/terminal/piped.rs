//! A script's output on its way to a pipe or a file.
//!
//! A reader sees each line at once, unless they come so fast that a system call for each would be
//! most of the run's cost. Then they go in blocks.

use std::io::{self, Write};
use std::time::{Duration, Instant};

const WINDOW: Duration = Duration::from_millis(50);
const LINES_IN_A_WINDOW: u32 = 32;
const BLOCK: usize = 32 << 10;

#[derive(Default)]
pub struct Piped {
    held: Vec<u8>,
    window: Option<Instant>,
    lines: u32,
}

impl Piped {
    pub fn write(&mut self, text: &str) -> io::Result<()> {
        self.held.extend_from_slice(text.as_bytes());
        let due = self.held.len() >= BLOCK || (text.ends_with('\n') && self.has_room_for_a_line());
        if due { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        let mut stdout = io::stdout().lock();
        let written = stdout.write_all(&self.held).and_then(|()| stdout.flush());
        self.held.clear();
        written
    }

    fn has_room_for_a_line(&mut self) -> bool {
        if self.window.is_none_or(|start| start.elapsed() >= WINDOW) {
            (self.window, self.lines) = (Some(Instant::now()), 0);
        }
        self.lines += 1;
        self.lines <= LINES_IN_A_WINDOW
    }
}
