//! `tidegate prompt`

use crate::arguments::{LimitOptions, Shared};
use crate::failure::Exit;
use crate::setup::Setup;
use crate::terminal;

pub fn print(shared: &Shared, limits: &LimitOptions) -> Exit {
    let prompt = Setup::new(shared, limits)?.runtime.prompt();
    match shared.json {
        true => terminal::print_json(&serde_json::json!({ "prompt": prompt.to_string() }))?,
        false => terminal::print(&prompt.to_string())?,
    }
    Ok(0)
}
