//! The servers and agents of a settings file, for as long as a command needs them.

mod board;
mod need;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use board::{Board, Entry, tools_of};
pub use need::Need;
use tidegate::internal::lock;
use tidegate::{RuntimeBuilder, Tool};
use tokio::runtime::{Builder, Runtime};

use crate::client::Connection;
use crate::config::{Settings, Transport};
use crate::host::Host;
use crate::program::Program;
use crate::{Error, SeenTools, agents, program};

const MOST_NESTED: u8 = 2;

/// Running MCP servers, and declared agents. Dropping it stops the servers.
pub struct Upstream {
    host: Arc<Host>,
    board: Arc<(Mutex<Board>, Condvar)>,
    agents: Vec<Tool>,
    /// Each with what the settings call it.
    programs: Vec<(String, Program)>,
    secret_files: Vec<PathBuf>,
    workspace: PathBuf,
    /// Present until it is stopped.
    reactor: Mutex<Option<Runtime>>,
}

impl Upstream {
    /// Begins to start the servers, all at once, and waits for none. One that fails is a warning, so
    /// that the others stay usable. `logins` is where [`login`](crate::login) keeps tokens.
    pub fn start(settings: Settings, state: Option<&Path>, logins: Option<&Path>) -> Result<Self, Error> {
        if program::depth() >= MOST_NESTED {
            let problem =
                "the settings seem to list Tidegate itself; keep the upstream servers in a file of their own";
            return Err(Error(problem.to_owned()));
        }
        let seen_tools = state.map(SeenTools::open).transpose()?;
        let programs = settings.programs();
        let Settings { servers, agents, warnings, secret_files, workspace } = settings;
        let reactor = Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let reactor = reactor.map_err(|error| Error(error.to_string()))?;
        let host = Arc::new(Host {
            reactor: reactor.handle().clone(),
            logins: logins.map(Path::to_owned),
            seen_tools,
            room: AtomicUsize::new(tidegate::Limits::default().memory),
        });
        let entry = |server| Entry {
            connection: Connection::new(server, &host),
            since: None,
            tools: None,
            was_called_slow: false,
        };
        let board = Board { entries: servers.into_iter().map(entry).collect(), warnings, version: 0 };
        let agents = agents.into_iter().map(|agent| agents::tool(agent, &host)).collect();
        let board = Arc::new((Mutex::new(board), Condvar::new()));
        let upstream =
            Self { host, board, agents, programs, secret_files, workspace, reactor: Some(reactor).into() };
        upstream.list_where(|_| true);
        Ok(upstream)
    }

    /// Lists again the servers whose tools have changed, and tries again those that failed, if the script names them.
    pub fn refresh(&self, need: Need<'_>) {
        self.list_where(|entry| {
            entry.connection.is_stale()
                || (entry.tools.is_none() && need.names(&entry.connection.server.name))
        });
    }

    fn list_where(&self, is_due: impl Fn(&Entry) -> bool) {
        let entries = &mut lock(&self.board.0).entries;
        let names: Arc<[_]> = entries.iter().map(|entry| entry.connection.server.name.clone()).collect();
        for (index, entry) in
            entries.iter_mut().enumerate().filter(|(_, entry)| entry.since.is_none() && is_due(entry))
        {
            entry.since = Some(Instant::now());
            let (connection, board) = (Arc::clone(&entry.connection), Arc::clone(&self.board));
            let (host, names) = (Arc::clone(&self.host), Arc::clone(&names));
            self.host.reactor.spawn(async move {
                let listing = connection.list().await;
                // A database that is down must not hold up the other servers' calls.
                let tools = tokio::task::block_in_place(|| {
                    listing.map(|listing| tools_of(&connection, listing, &names, host.seen_tools.as_ref()))
                });
                lock(&board.0).note(index, tools);
                board.1.notify_all();
            });
        }
    }

    /// Waits for the listings that are under way, as far as `need` calls for. Gives a number that
    /// changes whenever the tools may have.
    pub fn wait(&self, need: Need<'_>) -> u64 {
        let mut board = lock(&self.board.0);
        loop {
            let left = |entry: &Entry| {
                let (server, since) = (&entry.connection.server, entry.since?);
                // A listing ends by itself at the server's timeout.
                if need.names(&server.name) {
                    Some(server.timeout)
                } else {
                    need.patience().checked_sub(since.elapsed())
                }
            };
            let Some(longest) = board.entries.iter().filter_map(left).max() else { break };
            board = self.board.1.wait_timeout(board, longest).unwrap_or_else(PoisonError::into_inner).0;
        }
        let Board { entries, warnings, version } = &mut *board;
        let is_slow =
            |entry: &&mut Entry| entry.since.is_some() && entry.tools.is_none() && !entry.was_called_slow;
        for entry in
            entries.iter_mut().filter(is_slow).filter(|_| !matches!(need, Need::Nothing | Need::Script("")))
        {
            entry.was_called_slow = true;
            let name = &entry.connection.server.name;
            warnings.push(format!("server {name:?} did not start in time, so its tools are missing for now"));
        }
        *version
    }

    /// Adds the agents, and the tools that are known by now. No result may take more than `memory` bytes.
    pub fn register(&self, builder: RuntimeBuilder, memory: usize) -> RuntimeBuilder {
        self.host.room.store(memory, Ordering::Relaxed);
        let board = lock(&self.board.0);
        let tools = board.entries.iter().filter_map(|entry| entry.tools.as_ref()).flatten();
        let builder = tools.cloned().fold(builder, RuntimeBuilder::tool);
        let unlisted = board.entries.iter().filter(|entry| entry.tools.is_none());
        let builder =
            unlisted.fold(builder, |builder, entry| builder.unlisted_server(&entry.connection.server.name));
        let builder = self.secret_files.iter().fold(builder, RuntimeBuilder::hide);
        self.agents.iter().cloned().fold(builder, RuntimeBuilder::agent)
    }

    /// The workspace's real path, if there is a server on this machine that may need it.
    pub fn workspace(&self) -> Option<&Path> {
        let is_local = |entry: &Entry| matches!(entry.connection.server.transport, Transport::Stdio(_));
        lock(&self.board.0).entries.iter().any(is_local).then_some(&self.workspace)
    }

    /// A warning for each program whose code a script of `runtime` may be able to choose.
    pub fn exposed_to(&self, runtime: &tidegate::Runtime) -> Vec<String> {
        let warning = |(name, program): &(String, Program)| {
            let what = program.exposure(|path| runtime.may_write(path))?;
            Some(format!(
                "{name} runs outside the sandbox, and a script may write {what}, which can add up to a shell"
            ))
        };
        self.programs.iter().filter_map(warning).collect()
    }

    /// What the operator has not heard yet: servers that failed, tools that changed, and what was left out.
    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.board.0).warnings)
    }

    /// Stops the servers. Their tools fail from then on.
    pub fn stop(&self) {
        let Some(reactor) = lock(&self.reactor).take() else { return };
        let close = |entry: &Entry| reactor.spawn(Arc::clone(&entry.connection).close());
        let closing: Vec<_> = lock(&self.board.0).entries.iter().map(close).collect();
        for task in closing {
            // A server that won't close is killed when its task is dropped.
            let _ = reactor.block_on(task);
        }
        reactor.shutdown_timeout(Duration::from_secs(1));
    }
}

impl Drop for Upstream {
    fn drop(&mut self) {
        self.stop();
    }
}
