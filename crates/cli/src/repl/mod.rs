//! The REPL: one session, fed entries from a line editor or a pipe.

mod colon;
mod editor;
mod entries;
mod highlight;
mod indentation;
mod interrupt;
mod settings;

use std::cell::RefCell;
use std::io::{self, BufRead, IsTerminal, Read};
use std::ops::ControlFlow;
use std::rc::Rc;

use tidegate::{Limit, Report, RequestRecord, RunOptions, Session};

use self::entries::Entries;
use self::interrupt::Interrupts;
use self::settings::Changes;
use crate::arguments::{self, Shared};
use crate::commands::epilogue::{self, Place};
use crate::failure::{Exit, Failure};
use crate::input;
use crate::setup::Setup;
use crate::terminal::{self, Console, TerminalApprover};

/// `:requests` remembers this many.
const REQUESTS_KEPT: usize = 1000;

struct Repl<'a> {
    shared: &'a Shared,
    options: &'a arguments::Repl,
    setup: Setup,
    changes: Changes,
    /// Shared with the editor, which completes names from it.
    session: Rc<RefCell<Session>>,
    interrupts: Interrupts,
    /// Each with the number of the entry that made it.
    requests: Vec<(usize, RequestRecord)>,
    entries: usize,
    /// The last run that left staged writes.
    staging_run: Option<String>,
}

pub fn start(shared: &Shared, options: &arguments::Repl) -> Exit {
    let setup = Setup::new(shared, &options.limits)?;
    setup.warn();
    let session = Rc::new(RefCell::new(new_session(&setup, &options.input)?));
    let interactive = io::stdin().is_terminal();
    let interrupts = if interactive { Interrupts::catch()? } else { Interrupts::default() };
    let mut repl = Repl {
        shared,
        options,
        setup,
        changes: Changes::default(),
        session,
        interrupts,
        requests: Vec::new(),
        entries: 0,
        staging_run: None,
    };
    if interactive { editor::converse(&mut repl) } else { repl.read_pipe() }?;
    Ok(0)
}

fn new_session(setup: &Setup, inputs: &[String]) -> Result<Session, Failure> {
    let mut session = setup.runtime.session().for_person();
    if !inputs.is_empty() {
        let report = session.run_with("", input::with_inputs(RunOptions::new().name("<inputs>"), inputs)?);
        report.error().map_or(Ok(()), |error| Err(Failure::usage(error)))?;
    }
    Ok(session)
}

impl Repl<'_> {
    fn read_pipe(&mut self) -> Result<(), Failure> {
        let (mut entries, mut stdin) = (Entries::default(), io::stdin().lock());
        loop {
            let most = self.setup.limits.source_size;
            let mut bytes = Vec::new();
            let read = stdin.by_ref().take((most as u64).saturating_add(1)).read_until(b'\n', &mut bytes);
            read.map_err(|error| Failure::usage(format!("can't read standard input: {error}")))?;
            if bytes.len() + entries.pending() > most {
                return Err(Failure::usage(self.setup.limits.explain(Limit::SourceSize)));
            }
            let line =
                String::from_utf8(bytes).map_err(|_| Failure::usage("standard input is not UTF-8 text"))?;
            let ready =
                if line.is_empty() { entries.finish().into_iter().collect() } else { entries.piped(&line) };
            for entry in ready {
                if self.enter(&entry)?.is_break() {
                    return Ok(());
                }
            }
            if line.is_empty() {
                return Ok(());
            }
        }
    }

    /// Handles one entry. Only a failure to write output is an error: anything else is shown, and
    /// the session goes on.
    fn enter(&mut self, entry: &str) -> io::Result<ControlFlow<()>> {
        let outcome = match entry.trim() {
            "exit" | "exit()" | "quit" | "quit()" | ":quit" | ":q" | ":exit" => {
                return Ok(ControlFlow::Break(()));
            }
            "help" | "help()" | "?" => self.command("help"),
            line => match line.strip_prefix(':') {
                Some(command) => self.command(command),
                None => self.evaluate(entry, None),
            },
        };
        match outcome {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(ControlFlow::Break(())),
            other => other.map(ControlFlow::Continue),
        }
    }

    fn evaluate(&mut self, source: &str, name: Option<String>) -> io::Result<()> {
        let report = self.run(source, name)?;
        match report.repr() {
            _ if self.shared.json => terminal::print_json_lines(&[report]),
            Some(repr) => terminal::print(&format!("{repr}\n")),
            None => Ok(()),
        }
    }

    fn run(&mut self, source: &str, name: Option<String>) -> io::Result<Report> {
        self.entries += 1;
        let cancel = self.interrupts.next_entry();
        let console = Console::new(cancel.clone());
        let name = name.unwrap_or_else(|| format!("<entry {}>", self.entries));
        let options = console.attach(RunOptions::new().name(name), !self.shared.json);
        let options = match TerminalApprover::new(&console, false) {
            Some(approver) => options.approver(approver),
            None => options.suspend_on_ask(self.shared.state.is_some()),
        };
        let report = self.session.borrow_mut().run_with(source, options);
        console.finish()?;
        self.requests.extend(report.requests().iter().map(|request| (self.entries, request.clone())));
        self.requests.drain(..self.requests.len().saturating_sub(REQUESTS_KEPT));
        let left_writes = report.staged().is_some_and(|staged| !staged.applied());
        if left_writes {
            self.staging_run = Some(report.run_id().to_owned());
        }
        if cancel.is_cancelled() && report.error().is_some() {
            terminal::say("\ninterrupted; your variables are kept");
        } else if !self.shared.json {
            let holds_writes = left_writes && self.session.borrow().diff().is_ok_and(|all| !all.is_empty());
            epilogue::say(&report, &self.setup.policy, self.shared, Place::Repl { holds_writes });
        }
        Ok(report)
    }
}
