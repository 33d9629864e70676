//! `tidegate mcp`

use tidegate::RunOptions;
use tidegate_mcp::ServeOptions;

use super::sessions;
use crate::arguments::{LimitOptions, SessionOptions, Shared};
use crate::failure::Exit;
use crate::setup::Setup;
use crate::{input, terminal};

pub fn serve(shared: &Shared, author: Vec<String>, session: &SessionOptions, limits: &LimitOptions) -> Exit {
    let setup = Setup::new(shared, limits)?;
    // A misspelt label is refused now, and not at the first script.
    drop(input::with_author(RunOptions::new(), &author, &setup.policy)?);
    setup.warn();
    let options = ServeOptions {
        author,
        has_state: shared.state.is_some(),
        fresh: session.fresh,
        user_said: session.user_said.clone(),
    };
    let session = sessions::open(shared, &setup.runtime, session)?;
    Ok(tidegate_mcp::serve(setup.runtime.clone(), session, options).map_or_else(
        |error| {
            terminal::error(error);
            1
        },
        |()| 0,
    ))
}
