//! The `tidegate` command, as a function, so that the binary and the Python package ship the same one.

#![warn(missing_docs)]

mod arguments;
mod commands;
mod failure;
mod ignored;
mod input;
mod repl;
mod setup;
mod telemetry;
mod terminal;
#[cfg_attr(not(feature = "mcp"), path = "upstream_absent.rs")]
mod upstream;

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches};
use tidegate::internal::shown_state;

use crate::arguments::{Arguments, Command, KeyedRun, Repl};
use crate::commands::{builtins, check, completions, mcp, policy, prompt, run, sessions, stored};
use crate::failure::{Exit, Failure, USAGE};

/// Runs the command line `arguments`, whose first is the program's name, and gives the exit status.
pub fn main(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    let words: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    let matches = Arguments::command().try_get_matches_from(&words);
    let outcome = match matches.and_then(|matches| Ok((Arguments::from_arg_matches(&matches)?, matches))) {
        Ok((arguments, matches)) => nothing_dropped(&words, &arguments).and_then(|()| {
            ignored::warnings(&matches).iter().for_each(terminal::warning);
            dispatch(arguments)
        }),
        Err(error) => {
            match without_passwords(&error.to_string(), &words) {
                Some(message) => terminal::say(message.trim_end()),
                // The only way for this to fail is that nobody is listening.
                None => drop(error.print()),
            }
            return if error.use_stderr() { USAGE } else { 0 };
        }
    };
    telemetry::flush();
    outcome.unwrap_or_else(Failure::report)
}

/// clap quotes an argument that is out of place, and that may be a database's address.
fn without_passwords(message: &str, words: &[OsString]) -> Option<String> {
    let words = words.iter().filter_map(|word| word.to_str());
    let values =
        words.map(|word| word.split_once('=').filter(|_| word.starts_with('-')).map_or(word, |it| it.1));
    let hidden =
        values.fold(message.to_owned(), |text, value| text.replace(value, &shown_state(value.as_ref())));
    (hidden != message).then_some(hidden)
}

fn dispatch(Arguments { command, shared }: Arguments) -> Exit {
    match command.unwrap_or_else(|| Command::Repl(Repl::default())) {
        Command::Run(KeyedRun { key, run }) => run::run(&shared, &run, key),
        Command::Repl(options) => repl::start(&shared, &options),
        Command::Check(options) => check::check(&shared, &options),
        Command::Builtins { filter } => builtins::list(&shared, filter.as_deref()),
        Command::Runs { jsonl, filters } => stored::list(&shared, &filters, jsonl),
        Command::Sessions { command, limit, after } => sessions::dispatch(&shared, command, limit, after),
        Command::Show { run, jsonl } => stored::show(&shared, &run, jsonl),
        Command::Replay(stored) => run::replay(&shared, &stored),
        Command::Resume(options) => run::resume(&shared, &options),
        Command::Diff(writes) => {
            commands::staged::diff(&shared, &commands::staged::Owner::open(&shared, &writes)?)
        }
        Command::Apply(writes) => {
            commands::staged::apply(&shared, &commands::staged::Owner::open(&shared, &writes)?)
        }
        Command::Discard(writes) => {
            commands::staged::discard(&shared, &commands::staged::Owner::open(&shared, &writes)?)
        }
        Command::Prune { older_than } => stored::prune(&shared, older_than),
        Command::State(command) => commands::state::dispatch(&shared, &command),
        Command::Policy(command) => policy::dispatch(&shared, &command),
        Command::Prompt(limits) => prompt::print(&shared, &limits),
        Command::Mcp { author, session, limits } => mcp::serve(&shared, author, &session, &limits),
        Command::Serve(options) => commands::serve::dispatch(&shared, &options),
        Command::Login { server, forget } => upstream::login(&shared, &server, forget),
        Command::Completions { shell } => completions::print(shell),
    }
}

/// Given an option both before and after the command's name, clap keeps the later and says nothing.
/// An operator would then believe in a policy that isn't in force.
fn nothing_dropped(words: &[OsString], arguments: &Arguments) -> Result<(), Failure> {
    let single = ["--workspace", "--workspace-name", "--state", "--tenant", "--mock-tools", "--mcp-config"]
        .map(|option| (option, 1));
    let repeatable = [("--policy", arguments.shared.policy.len()), ("--allow", arguments.shared.allow.len())];
    for (option, kept) in single.into_iter().chain(repeatable) {
        let options = words.iter().filter_map(|word| word.to_str()).take_while(|word| *word != "--");
        if options.filter(|word| word.split('=').next() == Some(option)).count() > kept {
            return Err(Failure::usage(format!(
                "{option} is given both before and after the command; put it after"
            )));
        }
    }
    Ok(())
}
