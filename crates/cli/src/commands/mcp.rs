//! `tidegate mcp`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tidegate::{RunOptions, Runtime};
use tidegate_mcp::{Current, Gateway, ServeOptions};

use super::sessions;
use crate::arguments::{LimitOptions, SessionOptions, Shared};
use crate::failure::{Exit, Failure};
use crate::setup::{self, Setup};
use crate::{input, terminal, upstream};

pub fn serve(shared: &Shared, author: Vec<String>, session: &SessionOptions, limits: &LimitOptions) -> Exit {
    // Read first, so that no change to the file can slip in unseen.
    let mut policy_file = shared.policy.clone().map(PolicyFile::new);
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
    let (base, grants, limits) = (setup.runtime.clone(), shared.allow.clone(), *limits);
    let reload = move || {
        let path = policy_file.as_mut()?.if_changed()?;
        let reloaded = || -> Result<Runtime, Failure> {
            let policy = setup::policy(Some(path), &grants)?;
            let limits = limits.over(policy.limits());
            Ok(base.with_policy(policy)?.rebuilt(|builder| builder.limits(limits))?)
        };
        Some(reloaded().map_err(Failure::into_message))
    };
    let warn = |warning: &str| terminal::warning(warning);
    let current = Current::new(setup.runtime.clone(), upstream::start(shared)?, Box::new(reload), warn);
    let served =
        Gateway::new(Arc::clone(&current), &setup.runtime, session, options).and_then(tidegate_mcp::serve);
    current.stop();
    Ok(served.map_err(terminal::error).map_or(1, |()| 0))
}

/// The policy file, and what it last held.
struct PolicyFile {
    path: PathBuf,
    text: Option<String>,
}

impl PolicyFile {
    fn new(path: PathBuf) -> Self {
        Self { text: Self::read(&path), path }
    }

    /// A pipe is left alone, since it can be read only once.
    #[expect(clippy::disallowed_methods, reason = "the operator names this file, and no script does")]
    fn read(path: &Path) -> Option<String> {
        path.is_file().then(|| input::read_text(path).ok())?
    }

    fn if_changed(&mut self) -> Option<&Path> {
        let before = std::mem::replace(&mut self.text, Self::read(&self.path));
        (before != self.text).then_some(&self.path)
    }
}
