//! The REPL's own commands, which start with a colon.

use std::io;
use std::path::Path;

use super::{Repl, new_session};
use crate::failure::Failure;
use crate::input::Source;
use crate::terminal;

/// Each command, what it takes, and what it does.
pub const COMMANDS: &[(&str, &str, &str)] = &[
    ("allow", "CAP[=TARGET]", "grant a capability for this session"),
    ("caps", "", "list the policy's rules"),
    ("help", "", "show this"),
    ("labels", "EXPR", "evaluate an expression, and say where its data came from"),
    ("load", "FILE", "run a script in this session"),
    ("quit", "", "leave, as does Ctrl-D"),
    ("requests", "", "list this session's requests, and their answers"),
    ("reset", "", "forget all variables, and all that has been seen"),
    ("tools", "[TEXT]", "show the tools and agents, or those whose name holds the text"),
];

const KEYS: &str = "\
Enter Python. A blank line ends a block, Tab completes or indents, and Ctrl-C stops an entry and
keeps your variables. Limits apply to each entry.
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

    fn allow(&mut self, grant: &str) -> Result<String, Failure> {
        // People quote it as they would for a shell.
        let grant = grant.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(grant);
        let policy = self.setup.policy.clone().allow(grant)?;
        let known = self.setup.warnings();
        self.setup.runtime = self.setup.runtime.with_policy(policy.clone())?;
        self.session.borrow_mut().move_to(&self.setup.runtime);
        self.setup.policy = policy;
        self.setup.warnings().iter().filter(|warning| !known.contains(warning)).for_each(terminal::warning);
        Ok(format!("allowed {grant}\n"))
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
        *self.session.borrow_mut() = new_session(&self.setup, self.inputs)?;
        self.requests.clear();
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
            (true, "") => "there are no tools; pass --mock-tools or --mcp-config\n".to_owned(),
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
