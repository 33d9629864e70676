//! `tidegate mcp`

use std::path::PathBuf;
use std::sync::Arc;

use tidegate::{RunOptions, Runtime};
use tidegate_mcp::{Current, Gateway, Reload, ServeOptions};

use super::sessions;
use crate::arguments::{LimitOptions, SessionOptions, Shared};
use crate::failure::{Exit, Failure};
use crate::setup::{self, Setup};
use crate::{input, terminal, upstream};

pub fn serve(shared: &Shared, author: Vec<String>, session: &SessionOptions, limits: &LimitOptions) -> Exit {
    // Read first, so that no change to the file can slip in unseen.
    let files = PolicyFiles::new(shared.policy.clone());
    let setup = Setup::without_servers(shared, limits)?;
    // A misspelt label is refused now, and not at the first script.
    drop(input::with_author(RunOptions::new(), &author, &setup.policy)?);
    let options = ServeOptions {
        author,
        has_state: shared.state.is_some(),
        fresh: session.fresh,
        user_said: session.user_said.clone(),
    };
    let session = sessions::open(shared, &setup.runtime, session)?;
    let reload = reloading(files, &setup.runtime, shared, *limits);
    let warn = |warning: &str| terminal::warning(warning);
    let current = Current::new(setup.runtime.clone(), upstream::start(shared)?.map(Arc::new), reload, warn);
    let served =
        Gateway::new(Arc::clone(&current), &setup.runtime, session, options).and_then(tidegate_mcp::serve);
    current.stop();
    Ok(served.map_err(terminal::error).map_or(1, |()| 0))
}

/// What gives `base` under the new policy, each time that its files have changed.
pub fn reloading(
    mut files: PolicyFiles,
    base: &Runtime,
    shared: &Shared,
    limits: LimitOptions,
) -> Box<Reload> {
    let (base, grants) = (base.clone(), shared.allow.clone());
    Box::new(move || {
        let paths = files.if_changed()?;
        let reloaded = || -> Result<Runtime, Failure> {
            let policy = setup::policy(paths, &grants)?;
            let limits = limits.over(policy.limits());
            Ok(base.with_policy(policy)?.rebuilt(|builder| builder.limits(limits))?)
        };
        Some(reloaded().map_err(Failure::into_message))
    })
}

/// The policy's files, and what they last held.
pub struct PolicyFiles {
    paths: Vec<PathBuf>,
    texts: Vec<Option<String>>,
}

impl PolicyFiles {
    pub fn new(paths: Vec<PathBuf>) -> Self {
        Self { texts: Self::read(&paths), paths }
    }

    /// A pipe is left alone, since it can be read only once.
    #[expect(clippy::disallowed_methods, reason = "the operator names these files, and no script does")]
    fn read(paths: &[PathBuf]) -> Vec<Option<String>> {
        paths.iter().map(|path| path.is_file().then(|| input::read_text(path).ok())?).collect()
    }

    pub fn if_changed(&mut self) -> Option<&[PathBuf]> {
        let before = std::mem::replace(&mut self.texts, Self::read(&self.paths));
        (before != self.texts).then_some(&self.paths)
    }
}
