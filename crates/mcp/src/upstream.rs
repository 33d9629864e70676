//! The servers and agents of a configuration file, for as long as a command needs them.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tidegate::{RuntimeBuilder, Tool};
use tokio::runtime::{Builder, Runtime};

use crate::client::Connection;
use crate::config::Config;
use crate::program::Program;
use crate::{Error, agents, program};

const MOST_NESTED: u8 = 2;

/// Running MCP servers, and declared agents. Dropping it stops the servers.
pub struct Upstream {
    connections: Vec<Arc<Connection>>,
    tools: Vec<Tool>,
    agents: Vec<Tool>,
    warnings: Vec<String>,
    /// Each with what the configuration calls it.
    programs: Vec<(String, Program)>,
    /// Present until it is dropped.
    reactor: Option<Runtime>,
}

impl Upstream {
    /// Starts, all at once, the servers that `text` lists; `file` is where it came from. One that fails
    /// is a warning, so that the others stay usable.
    pub fn start(file: &Path, text: &str) -> Result<Self, Error> {
        let in_file = |problem: &dyn std::fmt::Display| Error(format!("{}: {problem}", file.display()));
        if program::depth() >= MOST_NESTED {
            return Err(in_file(
                &"it seems to list Tidegate itself; keep the upstream servers in a file of their own",
            ));
        }
        let file = std::path::absolute(file).map_err(|error| in_file(&error))?;
        let config =
            Config::parse(text, file.parent().unwrap_or(&file)).map_err(|problem| in_file(&problem))?;
        let programs = config.programs();
        let Config { servers, agents, mut warnings } = config;
        // This fails only if a provider is installed already, which serves as well.
        let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
        let reactor = Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .map_err(|error| in_file(&error))?;

        let starting: Vec<_> = servers
            .into_iter()
            .map(|server| (server.name.clone(), reactor.spawn(Connection::open(server))))
            .collect();
        let (mut connections, mut tools) = (Vec::new(), Vec::new());
        for (name, task) in starting {
            match reactor.block_on(task).unwrap_or_else(|error| Err(error.to_string())) {
                Ok((connection, listed)) => {
                    tools.extend(connection.tools(listed, reactor.handle(), &mut warnings));
                    connections.push(connection);
                }
                Err(problem) => warnings
                    .push(format!("server {name:?} did not start, so its tools are missing: {problem}")),
            }
        }
        let agents = agents.into_iter().map(|agent| agents::tool(agent, reactor.handle())).collect();
        Ok(Self { connections, tools, agents, warnings, programs, reactor: Some(reactor) })
    }

    /// Adds the tools and agents.
    pub fn register(&self, builder: RuntimeBuilder) -> RuntimeBuilder {
        let builder = self.tools.iter().cloned().fold(builder, RuntimeBuilder::tool);
        self.agents.iter().cloned().fold(builder, RuntimeBuilder::agent)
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

    /// What the operator should hear: servers that failed, tools and settings that were left out.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl Drop for Upstream {
    fn drop(&mut self) {
        let Some(reactor) = self.reactor.take() else { return };
        let closing: Vec<_> =
            self.connections.drain(..).map(|connection| reactor.spawn(connection.close())).collect();
        for task in closing {
            // A server that won't close is killed when its task is dropped.
            let _ = reactor.block_on(task);
        }
        reactor.shutdown_timeout(Duration::from_secs(1));
    }
}
