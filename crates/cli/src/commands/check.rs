//! `tidegate check`.

use tidegate::RunOptions;

use super::sessions;
use crate::arguments::{Run, Shared};
use crate::failure::Exit;
use crate::input;
use crate::setup::Setup;
use crate::terminal;

pub fn check(shared: &Shared, run: &Run) -> Exit {
    let (setup, source) = Setup::for_script(shared, run)?;
    let options = input::with_inputs(RunOptions::new(), &run.input)?;
    let options = input::with_author(options, &run.author, &setup.policy)?;
    let options = input::with_words(options, &run.session.user_said);
    setup.warn();
    let check = match sessions::open(shared, &setup.runtime, &run.session)? {
        Some(session) => session.check(&source.text, &options.fresh(run.session.fresh))?,
        None => setup.runtime.check(&source.text, &options),
    };
    match shared.json {
        true => terminal::print_json(&check)?,
        false => terminal::print(&format!("{check}\n"))?,
    }
    Ok(check.status().exit_code())
}
