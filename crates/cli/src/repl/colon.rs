//! The REPL's own commands, which start with a colon.

use std::io;
use std::path::Path;
use std::rc::Rc;

use super::{Repl, new_session};
use crate::arguments::Shared;
use crate::commands::staged::{self, Owner};
use crate::failure::{Exit, Failure};
use crate::input::Source;
use crate::terminal;

/// Each command, what it takes, and what it does.
pub const COMMANDS: &[(&str, &str, &str)] = &[
    ("allow", "CAP[=TARGET]", "grant a capability for this session"),
    ("apply", "", "apply the staged writes"),
    ("caps", "", "list the policy's rules"),
    ("diff", "", "show the staged writes"),
    ("discard", "", "drop the staged writes"),
    ("help", "", "show this"),
    ("labels", "EXPR", "evaluate an expression, and say where its data came from"),
    ("limit", "NAME VALUE", "change a limit, as in :limit time 2m"),
    ("load", "FILE", "run a script in this session"),
    ("mock-tools", "FILE", "add recorded tools"),
    ("policy", "[FILE]", "read the policy file again, or another one"),
    ("quit", "", "leave, as does Ctrl-D"),
    ("requests", "", "list this session's requests, and their answers"),
    ("reset", "", "forget all variables, and all that has been seen"),
    ("tools", "[TEXT]", "show the tools and agents, or those whose name holds the text"),
];

const KEYS: &str = "\
Enter Python. A blank line ends a block, Tab completes or indents, and Ctrl-C stops an entry and
keeps your variables. Limits apply to each entry. `_` is the last value that was shown, help(x)
describes x, and dir() lists your variables.
";

impl Repl<'_> {
    pub(super) fn command(&mut self, line: &str) -> io::Result<()> {
        let (name, argument) =
            line.split_once(char::is_whitespace).map_or((line, ""), |(name, rest)| (name, rest.trim()));
        let Some((_, takes, _)) = COMMANDS.iter().find(|(known, ..)| *known == name) else {
            terminal::error(format!("there is no command :{name}; :help lists them"));
            return Ok(());
        };
        if argument.is_empty() != takes.is_empty() && !takes.starts_with('[') {
            terminal::error(format!("write :{name} {takes}").trim_end());
            return Ok(());
        }
        let outcome = match name {
            "allow" => self.allow(argument),
            "apply" => self.on_staged_writes(staged::apply),
            "diff" => self.on_staged_writes(staged::diff),
            "discard" => self.on_staged_writes(staged::discard),
            "limit" => self.set_limit(argument),
            "mock-tools" => self.add_mock_tools(Path::new(argument)),
            "policy" => self.read_policy(argument),
            "caps" => Ok(format!("{}\n", self.setup.policy)),
            "labels" => return self.labels(argument),
            "load" => match Source::read(Path::new(argument), &self.setup.limits) {
                Ok(source) => return self.evaluate(&source.text, Some(source.name)),
                Err(failure) => Err(failure),
            },
            "requests" => Ok(self.requests()),
            "reset" => self.reset(),
            "tools" => Ok(self.tools(argument)),
            _ => Ok(help()),
        };
        match outcome {
            Ok(text) => terminal::print(&text),
            Err(failure) => {
                failure.report();
                Ok(())
            }
        }
    }

    /// With a store, any run's writes are kept. With none, only those that the session holds for review.
    fn on_staged_writes(&self, action: fn(&Shared, &Owner) -> Exit) -> Result<String, Failure> {
        let name = self.staging_run.clone().ok_or_else(|| Failure::usage("no entry has staged writes"))?;
        let session = self.shared.state.is_none().then(|| Rc::clone(&self.session));
        action(self.shared, &Owner { runtime: self.setup.runtime.clone(), name, session })?;
        Ok(String::new())
    }

    fn labels(&mut self, expression: &str) -> io::Result<()> {
        let report = self.run(expression, None)?;
        let each =
            report.sources().iter().map(|source| format!("{} from {source}", source.labels().join(", ")));
        let lines: String = each.map(|line| terminal::one_line(&line) + "\n").collect();
        match report.error() {
            Some(_) => Ok(()),
            None => terminal::print(if lines.is_empty() { "no labels\n" } else { &lines }),
        }
    }

    fn requests(&self) -> String {
        let lines: String =
            self.requests.iter().map(|(entry, request)| format!("entry {entry}: {request}\n")).collect();
        if lines.is_empty() { "no requests yet\n".to_owned() } else { lines }
    }

    fn reset(&mut self) -> Result<String, Failure> {
        *self.session.borrow_mut() = new_session(&self.setup, &self.options.input)?;
        self.requests.clear();
        self.staging_run = None;
        Ok("the session is new\n".to_owned())
    }

    fn tools(&self, filter: &str) -> String {
        let (runtime, prompt) = (&self.setup.runtime, self.setup.runtime.prompt());
        let mut text = prompt.stubs_where(|spec| spec.name.contains(filter));
        let tools = runtime.tools().iter().filter(|spec| !prompt.tools().contains(spec));
        let agents = runtime.agents().iter().filter(|spec| !prompt.agents().contains(spec));
        let denied: Vec<&str> =
            tools.chain(agents).map(|spec| &*spec.name).filter(|name| name.contains(filter)).collect();
        if !denied.is_empty() {
            text += &format!("not allowed: {}\n", terminal::one_line(&denied.join(", ")));
        }
        match (text.is_empty(), filter) {
            (true, "") => "there are no tools; enter :mock-tools FILE for recorded ones\n".to_owned(),
            (true, _) => format!("no tool's name holds {filter:?}\n"),
            (false, _) => text,
        }
    }
}

fn help() -> String {
    let rows: Vec<_> = COMMANDS
        .iter()
        .map(|(name, takes, does)| [format!("  :{name} {takes}"), (*does).to_owned()])
        .collect();
    format!("{KEYS}\n{}", terminal::table(&rows))
}
