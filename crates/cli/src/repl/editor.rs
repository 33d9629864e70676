//! The line editor: prompts, history and completion.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Context, Editor, EventHandler, KeyCode, KeyEvent, Modifiers};
use tidegate::internal::is_database;
use tidegate::{Capability, Session};

use super::Repl;
use super::colon::COMMANDS;
use super::entries::Entries;
use super::highlight::{KEYWORDS, highlight};
use super::indentation::{Dedent, STEP};
use crate::failure::Failure;
use crate::terminal::{self, Style};

pub(super) fn converse(repl: &mut Repl<'_>) -> Result<(), Failure> {
    let unusable = |error| Failure::usage(format!("can't use this terminal: {error}"));
    let config = Config::builder()
        .completion_type(CompletionType::List)
        .indent_size(STEP.len() as u8)
        .max_history_size(1000)
        .map_err(unusable)?;
    let mut editor: Editor<Assistant, FileHistory> = Editor::with_config(config.build()).map_err(unusable)?;
    editor.bind_sequence(
        KeyEvent(KeyCode::Backspace, Modifiers::NONE),
        EventHandler::Conditional(Box::new(Dedent)),
    );
    // History is a convenience: a file that is missing or can't be written changes nothing else.
    let history =
        repl.shared.state.as_ref().filter(|state| !is_database(state)).map(|folder| folder.join("history"));
    let _ = history.as_ref().map(|file| editor.load_history(file));
    terminal::say(format!(
        "Tidegate {}. :help lists the commands, and :caps what is allowed.",
        env!("CARGO_PKG_VERSION")
    ));
    let mut entries = Entries::default();
    loop {
        // The last entry may have brought new tools.
        editor.set_helper(Some(Assistant::new(repl)));
        let prompt = if entries.pending() == 0 { ">>> " } else { "... " };
        let entry = match editor.readline_with_initial(prompt, (&entries.indentation(), "")) {
            Ok(line) => entries.typed(&line),
            Err(ReadlineError::Interrupted) => {
                if entries.finish().is_none() {
                    terminal::say("(Ctrl-D leaves)");
                }
                None
            }
            Err(ReadlineError::Eof) if entries.pending() > 0 => entries.finish(),
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(unusable(error)),
        };
        let Some(entry) = entry else { continue };
        let _ = editor.add_history_entry(&entry);
        let _ = history.as_ref().map(|file| editor.append_history(file));
        if repl.enter(&entry)?.is_break() {
            return Ok(());
        }
    }
}

struct Assistant {
    session: Rc<RefCell<Session>>,
    /// Such as `tools.github.search`. The session knows of these only once it has run an entry.
    callees: Vec<String>,
    colour: bool,
}

impl Assistant {
    fn new(repl: &Repl<'_>) -> Self {
        let runtime = &repl.setup.runtime;
        let tools = runtime.tools().iter().map(|spec| format!("tools.{}", spec.name));
        let agents = runtime.agents().iter().map(|spec| format!("agents.{}", spec.name));
        let callees = tools.chain(agents).map(|name| name.replace('-', "_")).collect();
        Self { session: Rc::clone(&repl.session), callees, colour: terminal::has_colour(&io::stdout()) }
    }

    /// The word that is being typed, and all that it could be.
    fn choices<'a>(&self, before: &'a str) -> (&'a str, Vec<String>) {
        if let Some(word) = before.strip_prefix(":allow ") {
            return (word.trim_start(), Capability::ALL.iter().map(ToString::to_string).collect());
        }
        if let Some(word) = before.strip_prefix(':').filter(|word| !word.contains(' ')) {
            let spelt = |(name, takes, _): &(&str, &str, _)| {
                format!("{name}{}", if takes.is_empty() { "" } else { " " })
            };
            return (word, COMMANDS.iter().map(spelt).collect());
        }
        let dotted =
            before.rsplit(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.')).next().unwrap_or("");
        let mut path: Vec<&str> = dotted.split('.').collect();
        let word = path.pop().unwrap_or("");
        if matches!(before[..before.len() - dotted.len()].trim(), "import" | "from") {
            return (dotted, tidegate::internal::modules().into_iter().map(str::to_owned).collect());
        }
        if path == [""] && before[..before.len() - dotted.len()].ends_with(['"', '\'']) {
            path = vec!["str"];
        }
        let mut names = self.session.borrow().completions(&path);
        let owner = if path.is_empty() { "tools." } else { &dotted[..dotted.len() - word.len()] };
        let below = self.callees.iter().filter_map(|callee| callee.strip_prefix(owner)?.split('.').next());
        names.extend(below.map(str::to_owned));
        if path.is_empty() {
            names.extend(KEYWORDS.iter().chain(&["help"]).map(|keyword| (*keyword).to_owned()));
        }
        names.retain(|name| !name.starts_with('_') || word.starts_with('_'));
        (word, names)
    }
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let before = &line[..cursor];
        let pair = |name: String| Pair {
            display: terminal::one_line(&name),
            replacement: terminal::one_line(&name),
        };
        if before.rsplit('\n').next().is_some_and(|start| start.trim().is_empty()) {
            return Ok((cursor, vec![pair(STEP.to_owned())]));
        }
        if [":load ", ":mock-tools ", ":policy "].iter().any(|command| before.starts_with(command)) {
            return FilenameCompleter::new().complete_path(line, cursor);
        }
        let (word, mut names) = self.choices(before);
        names.retain(|name| name.starts_with(word));
        names.sort();
        names.dedup();
        Ok((cursor - word.len(), names.into_iter().map(pair).collect()))
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        if self.colour { highlight(line).into() } else { line.into() }
    }

    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        Style::Bold.paint(prompt, self.colour).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.colour && kind != CmdKind::MoveCursor
    }
}

impl rustyline::hint::Hinter for Assistant {
    type Hint = String;
}

impl rustyline::validate::Validator for Assistant {}

impl rustyline::Helper for Assistant {}
