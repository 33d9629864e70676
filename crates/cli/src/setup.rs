//! From options to a `Runtime`. Every command that needs one gets it here.

use std::path::{Path, PathBuf};

use tidegate::{Limits, Policy, Runtime, RuntimeBuilder};

use crate::arguments::{LimitOptions, Run, Shared};
use crate::failure::Failure;
use crate::input::Source;
use crate::upstream::{self, Need, Upstream};
use crate::{input, telemetry, terminal};

pub struct Setup {
    pub policy: Policy,
    pub limits: Limits,
    pub runtime: Runtime,
    /// The servers behind the runtime's tools. They stop when this is dropped.
    upstream: Option<Upstream>,
}

impl Setup {
    /// For a command that runs scripts, or describes what they can do.
    pub fn new(shared: &Shared, options: &LimitOptions) -> Result<Self, Failure> {
        Self::under(policy(&shared.policy, &shared.allow)?, shared, options)
    }

    /// Likewise, with a policy that has been read already.
    pub fn under(policy: Policy, shared: &Shared, options: &LimitOptions) -> Result<Self, Failure> {
        let limits = options.over(policy.limits());
        Self::with_servers(shared, policy, limits, Need::All)
    }

    /// For one script, which need not wait for servers that it doesn't use.
    pub fn for_script(shared: &Shared, run: &Run) -> Result<(Self, Source), Failure> {
        let policy = policy(&shared.policy, &shared.allow)?;
        let limits = run.limits.over(policy.limits());
        let source = Source::of(run, &limits)?;
        // A session's variables may hold any tool.
        let need = if run.session.name.is_some() { Need::All } else { Need::Script(&source.text) };
        Ok((Self::with_servers(shared, policy, limits, need)?, source))
    }

    fn with_servers(
        shared: &Shared,
        policy: Policy,
        limits: Limits,
        need: Need<'_>,
    ) -> Result<Self, Failure> {
        let mut builder = with_tools(builder(shared, &policy), shared)?;
        let upstream = upstream::start(shared)?;
        if let Some(upstream) = &upstream {
            upstream.wait(need);
            upstream.take_warnings().iter().for_each(terminal::warning);
            builder = upstream.register(builder, limits.memory);
        }
        Ok(Self { runtime: builder.limits(limits.clone()).build()?, policy, limits, upstream })
    }

    /// For a command that starts the servers by itself.
    #[cfg(feature = "mcp")]
    pub fn without_servers(shared: &Shared, options: &LimitOptions) -> Result<Self, Failure> {
        let policy = policy(&shared.policy, &shared.allow)?;
        let limits = options.over(policy.limits());
        let runtime = with_tools(builder(shared, &policy), shared)?.limits(limits.clone()).build()?;
        Ok(Self { runtime, policy, limits, upstream: None })
    }

    /// For a command that calls no tool.
    pub fn without_tools(shared: &Shared) -> Result<Self, Failure> {
        let policy = policy(&shared.policy, &shared.allow)?;
        Ok(Self {
            runtime: builder(shared, &policy).build()?,
            limits: policy.limits().clone(),
            policy,
            upstream: None,
        })
    }

    /// Says, before anything runs, which protections this configuration gives up.
    pub fn warn(&self) {
        self.warnings().iter().for_each(terminal::warning);
    }

    pub fn warnings(&self) -> Vec<String> {
        let exposed = self.upstream.iter().flat_map(|upstream| upstream.exposed_to(&self.runtime));
        self.runtime.warnings().into_iter().chain(exposed).collect()
    }
}

/// Each `--policy`, with each `--allow`.
pub fn policy(files: &[PathBuf], grants: &[String]) -> Result<Policy, Failure> {
    grants.iter().try_fold(Policy::from_files(files)?, |policy, grant| {
        let last_word = grant.rsplit_once(' ').map_or("", |(_, word)| word);
        if last_word == "read_only" || last_word.starts_with("accepts_") && last_word.contains('=') {
            return Err(Failure::usage(format!("--allow: `{last_word}` belongs on a rule in a policy file")));
        }
        policy.allow(grant).map_err(|error| Failure::usage(format!("--allow: {error}")))
    })
}

/// Where `tidegate login` keeps tokens. Every command closes it to scripts.
pub fn logins_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(chosen.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("tidegate/logins"))
}

fn builder(shared: &Shared, policy: &Policy) -> RuntimeBuilder {
    let workspace = shared.workspace.as_deref().unwrap_or(Path::new("."));
    let builder = without_workspace(shared).policy(policy.clone()).workspace(workspace);
    shared.workspace_name.iter().fold(builder, RuntimeBuilder::workspace_name)
}

/// What the service's tenants have in common.
pub fn without_workspace(shared: &Shared) -> RuntimeBuilder {
    let builder = telemetry::apply(Runtime::builder());
    let builder =
        shared.mcp_config.iter().cloned().chain(logins_folder()).fold(builder, RuntimeBuilder::hide);
    let builder = shared.tenant.iter().fold(builder, RuntimeBuilder::tenant);
    shared.state.iter().fold(builder, RuntimeBuilder::state)
}

pub fn with_tools(mut builder: RuntimeBuilder, shared: &Shared) -> Result<RuntimeBuilder, Failure> {
    if let Some(path) = &shared.mock_tools {
        let mocks = builder.mock_tools(&input::read_text(path)?);
        builder = mocks.map_err(|error| Failure::usage(format!("{}: {error}", path.display())))?;
    }
    Ok(builder)
}

impl LimitOptions {
    pub fn over(&self, limits: &Limits) -> Limits {
        let size = |bytes: u64| usize::try_from(bytes).unwrap_or(usize::MAX);
        let mut limits = limits.clone();
        limits.time = self.max_time.unwrap_or(limits.time);
        limits.memory = self.max_memory.map_or(limits.memory, size);
        limits.fuel = self.max_fuel.or(limits.fuel);
        limits.calls = self.max_calls.unwrap_or(limits.calls);
        limits.output = self.max_output.map_or(limits.output, size);
        limits
    }
}
