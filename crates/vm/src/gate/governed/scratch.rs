//! The folder of `tempfile`, which is in the run's own memory.
//!
//! A call on a path in it makes no request: it goes to the prelude function of the same name, which has no
//! authority. Moving a file into or out of the folder takes governed calls, which the prelude then makes.

use smallvec::{SmallVec, smallvec};
use tidegate_capability::{NormalPath, Operation};

use crate::{
    builtins::Args,
    engine::{Heap, Res, Value},
    gate::Prepared,
    run_state::RunState,
};

const FOLDER: &str = "/tmp/tidegate-memory";

fn is_inside(path: &NormalPath) -> bool {
    path.as_str().strip_prefix(FOLDER).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn paths(operation: &Operation) -> SmallVec<[&NormalPath; 2]> {
    use Operation::*;
    match operation {
        Rename { path, destination, .. } => smallvec![path, destination],
        ReadFile { path, .. }
        | ListDir { path, .. }
        | PathExists { path }
        | Stat { path, .. }
        | HashFile { path } => smallvec![path],
        OpenForWrite { path, .. }
        | WriteFile { path, .. }
        | MakeDir { path, .. }
        | RemoveFile { path }
        | RemoveDir { path } => smallvec![path],
        _ => smallvec![],
    }
}

/// Signals a call of the prelude, if `call` is about the folder. It gets the paths, and then the other arguments.
pub(super) fn divert(cx: &mut Heap, args: &Args, call: &Prepared) -> Res<()> {
    let paths = paths(&call.operation);
    if !paths.iter().any(|path| is_inside(path)) {
        return Ok(());
    }
    RunState::flush_files(cx)?;
    // What is written keeps its own labels, and must not put them on the folder's list of names.
    cx.begin(Value::NONE.with(call.flow.target));
    let mut arguments =
        paths.iter().map(|path| cx.new_str(path.as_str())).collect::<Res<SmallVec<[_; 3]>>>()?;
    arguments.extend((paths.len()..3).map(|place| args[place]));
    Err(cx.hand_over("_scratch", call.builtin.trim_start_matches("_host."), &arguments))
}
