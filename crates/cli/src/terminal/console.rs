//! A run in progress: its output as it comes, and on a terminal, what it is waiting on.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};

use tidegate::internal::lock;
use tidegate::{Cancel, EventKind, RunOptions};

use super::piped::Piped;
use super::{Style, has_colour, inert, is_capable, one_line, say_styled};

/// How long a run is silent before it says what it is doing.
const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(200);
const ERASE_LINE: &str = "\r\x1b[2K";

/// Shared by the run's callbacks, the approver and the thread that draws the status line.
#[derive(Clone)]
pub struct Console(Arc<Mutex<State>>);

struct State {
    cancel: Cancel,
    to_terminal: bool,
    piped: Piped,
    /// Whether a line has been begun on the terminal and not ended.
    mid_line: bool,
    failed: Option<io::Error>,
    started: Instant,
    last_heard: Instant,
    in_flight: BTreeMap<u64, String>,
    status_shown: bool,
    paused: bool,
}

impl Console {
    /// `cancel` stops the run, which is done when nobody reads its output any more.
    pub fn new(cancel: Cancel) -> Self {
        let now = Instant::now();
        Self(Arc::new(Mutex::new(State {
            cancel,
            to_terminal: io::stdout().is_terminal(),
            piped: Piped::default(),
            mid_line: false,
            failed: None,
            started: now,
            last_heard: now,
            in_flight: BTreeMap::new(),
            status_shown: false,
            paused: false,
        })))
    }

    /// Has the run print here, if `streams`, and report its progress, if a person is watching.
    pub fn attach(&self, options: RunOptions, streams: bool) -> RunOptions {
        let mut options = options.cancel(self.state().cancel.clone());
        if streams {
            let console = self.clone();
            options = options.on_output(move |text| console.state().write(text));
        }
        let console = self.clone();
        options = options.on_stderr(move |text| console.state().write_diagnostic(text));
        if is_capable(&io::stderr()) {
            let (console, weak) = (self.clone(), Arc::downgrade(&self.0));
            options = options.on_event(move |event| console.state().hear(event.kind()));
            // Without the thread there is no status line, and nothing else is lost.
            let _ = std::thread::Builder::new().spawn(move || draw_until_dropped(&weak));
        }
        options
    }

    /// Leaves the cursor on a clean line, and keeps the status line away until [`resume`](Self::resume).
    pub fn pause(&self) {
        let mut state = self.state();
        state.paused = true;
        state.erase_status();
        let flushed = state.piped.flush();
        state.check(flushed);
        if std::mem::take(&mut state.mid_line) {
            say_styled("\n");
        }
    }

    pub fn resume(&self) {
        let mut state = self.state();
        (state.paused, state.last_heard) = (false, Instant::now());
    }

    /// Ends the display. Gives the error, if output was lost.
    pub fn finish(&self) -> io::Result<()> {
        self.pause();
        self.state().failed.take().map_or(Ok(()), Err)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }
}

fn draw_until_dropped(state: &Weak<Mutex<State>>) {
    loop {
        std::thread::sleep(TICK);
        let Some(state) = state.upgrade() else { return };
        Console(state).state().draw_status();
    }
}

impl State {
    fn write(&mut self, text: &str) {
        if self.failed.is_some() || text.is_empty() {
            return;
        }
        self.erase_status();
        let written = if self.to_terminal {
            (self.mid_line, self.last_heard) = (!text.ends_with('\n'), Instant::now());
            io::stdout().write_all(inert(text).as_bytes()).and_then(|()| io::stdout().flush())
        } else {
            self.piped.write(text)
        };
        self.check(written);
    }

    fn write_diagnostic(&mut self, text: &str) {
        let flushed = self.piped.flush();
        self.check(flushed);
        self.erase_status();
        if !io::stderr().is_terminal() {
            return say_styled(text);
        }
        if !text.is_empty() {
            (self.mid_line, self.last_heard) = (!text.ends_with('\n'), Instant::now());
        }
        say_styled(&inert(text));
    }

    fn check(&mut self, written: io::Result<()>) {
        if let Err(error) = written {
            self.cancel.cancel();
            self.failed.get_or_insert(error);
        }
    }

    fn hear(&mut self, event: &EventKind) {
        match event {
            EventKind::Attempted { call, what, .. } => drop(self.in_flight.insert(*call, what.clone())),
            EventKind::Finished { call, .. } => drop(self.in_flight.remove(call)),
            _ => {}
        }
    }

    fn draw_status(&mut self) {
        if self.paused || self.mid_line || self.last_heard.elapsed() < PATIENCE {
            return;
        }
        let doing = match (self.in_flight.values().next(), self.in_flight.len()) {
            (None, _) => "running".to_owned(),
            (Some(what), 1) => format!("waiting on {what}"),
            (Some(what), count) => format!("waiting on {what} and {} more", count - 1),
        };
        // A line that wrapped could not be erased, so it is cut to size, in characters of one column.
        let columns = rustix::termios::tcgetwinsize(io::stderr()).map_or(0, |size| usize::from(size.ws_col));
        let line = format!("[{} s] {}", self.started.elapsed().as_secs(), one_line(&doing));
        let narrow = line.chars().map(|c| if c.is_ascii_graphic() { c } else { ' ' });
        let line: String = narrow.take(if columns == 0 { 79 } else { columns - 1 }).collect();
        say_styled(&format!("{ERASE_LINE}{}", Style::Dim.paint(line, has_colour(&io::stderr()))));
        self.status_shown = true;
    }

    fn erase_status(&mut self) {
        if std::mem::take(&mut self.status_shown) {
            say_styled(ERASE_LINE);
        }
    }
}
