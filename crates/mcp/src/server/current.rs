//! The runtime as it now stands, under a policy file and with servers' tools that may both change.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex};

use tidegate::internal::lock;
use tidegate::{Prompt, Runtime};

use crate::{Need, Upstream};

/// What a model is told. The parser's words are for the operator, since they quote the file.
const BROKEN: &str =
    "PermissionError: the policy file can't be used, so everything is denied until the operator mends it";

/// Gives a runtime under the new policy, or why there is none, if the policy file has changed since it was last called.
pub type Reload = dyn FnMut() -> Option<Result<Runtime, String>> + Send;

/// The source of runtimes for any number of [gateways](crate::Gateway).
pub struct Current {
    upstream: Option<Arc<Upstream>>,
    warn: fn(&str),
    state: Mutex<State>,
}

struct State {
    reload: Box<Reload>,
    /// The runtime without the servers' tools, unless the policy file is broken.
    base: Option<Runtime>,
    /// Counts the changes to the policy file.
    policy: u64,
    /// With the version of the tools that it has.
    built: Option<(u64, Arc<Edition>)>,
    /// The warnings that have been given. None while servers are starting, when rules for their tools seem idle.
    said: Option<BTreeSet<String>>,
}

/// One policy, with one set of tools.
pub(crate) struct Edition {
    pub runtime: Runtime,
    pub prompt: Prompt,
    pub policy: u64,
}

impl Current {
    /// `base` lacks the tools of `upstream`, which is not waited for. `warn` tells the operator something.
    pub fn new(
        base: Runtime,
        upstream: Option<Arc<Upstream>>,
        reload: Box<Reload>,
        warn: fn(&str),
    ) -> Arc<Self> {
        base.unprotected().iter().for_each(|warning| warn(warning));
        let state = State { reload, base: Some(base), policy: 0, built: None, said: None };
        let current = Arc::new(Self { upstream, warn, state: Mutex::new(state) });
        let starting = Arc::clone(&current);
        match current.upstream {
            Some(_) => drop(std::thread::spawn(move || starting.give_first_warnings())),
            None => starting.give_first_warnings(),
        }
        current
    }

    fn give_first_warnings(&self) {
        let Ok(edition) = self.get(Need::Listing) else {
            lock(&self.state).said = Some(BTreeSet::new());
            return;
        };
        let said = edition.runtime.unprotected().iter().cloned().collect();
        self.give_warnings(&edition.runtime, lock(&self.state).said.insert(said));
    }

    fn give_warnings(&self, runtime: &Runtime, said: &mut BTreeSet<String>) {
        let exposed = self.upstream.iter().flat_map(|upstream| upstream.exposed_to(runtime));
        let warnings: BTreeSet<_> = runtime.warnings().into_iter().chain(exposed).collect();
        warnings.difference(said).for_each(|warning| (self.warn)(warning));
        *said = warnings;
    }

    /// It blocks while servers that `need` calls for are starting, or listing their tools.
    pub(crate) fn get(&self, need: Need<'_>) -> Result<Arc<Edition>, String> {
        let tools = self.upstream.as_ref().map_or(0, |upstream| {
            upstream.refresh(need);
            let version = upstream.wait(need);
            upstream.take_warnings().iter().for_each(|warning| (self.warn)(warning));
            version
        });
        let state = &mut *lock(&self.state);
        if let Some(reloaded) = (state.reload)() {
            let broken = |problem| {
                (self.warn)(&format!("everything is denied until the policy file is mended: {problem}"))
            };
            (state.base, state.built, state.policy) = (reloaded.map_err(broken).ok(), None, state.policy + 1);
        }
        let base = state.base.as_ref().ok_or(BROKEN)?;
        if let Some((_, edition)) = state.built.as_ref().filter(|(version, _)| *version >= tools) {
            return Ok(Arc::clone(edition));
        }
        let runtime = match &self.upstream {
            Some(upstream) => base.rebuilt(|builder| upstream.register(builder, base.limits().memory)),
            None => Ok(base.clone()),
        };
        let runtime = runtime.map_err(|error| error.to_string())?;
        state.said.iter_mut().for_each(|said| self.give_warnings(&runtime, said));
        let edition = Arc::new(Edition { prompt: runtime.prompt(), runtime, policy: state.policy });
        state.built = Some((tools, Arc::clone(&edition)));
        Ok(edition)
    }

    /// [`get`](Self::get), off the reactor.
    pub(crate) async fn fetch(self: &Arc<Self>, need: Need<'static>) -> Result<Arc<Edition>, String> {
        let current = Arc::clone(self);
        tokio::task::spawn_blocking(move || current.get(need)).await.map_err(|error| error.to_string())?
    }

    /// Likewise, for one script.
    pub(crate) async fn fetch_for(self: &Arc<Self>, script: &str) -> Result<Arc<Edition>, String> {
        let (current, script) = (Arc::clone(self), script.to_owned());
        let getting = tokio::task::spawn_blocking(move || current.get(Need::Script(&script)));
        getting.await.map_err(|error| error.to_string())?
    }

    /// Where the workspace really is, if a server may need to be told.
    pub(crate) fn workspace(&self) -> Option<&Path> {
        self.upstream.as_ref()?.workspace()
    }

    /// Blocks while the servers that `need` calls for are starting.
    pub fn wait(&self, need: Need<'_>) {
        // A broken policy has been warned of, and is told to each script.
        drop(self.get(need));
    }

    /// Stops the servers.
    pub fn stop(&self) {
        self.upstream.iter().for_each(|upstream| upstream.stop());
    }
}
