//! `tidegate serve`

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;
use tidegate::{RunOptions, Runtime, RuntimeBuilder};
use tidegate_mcp::service::{self, Config, Tenant, TenantSettings};
use tidegate_mcp::{Current, Need};

use super::mcp::{PolicyFiles, reloading};
use crate::arguments::{Serve, ServeCommand, Shared};
use crate::failure::{Exit, Failure};
use crate::{input, setup, terminal, upstream};

pub fn dispatch(shared: &Shared, options: &Serve) -> Exit {
    match (&options.command, &options.config) {
        (Some(ServeCommand::Token), _) => token(shared),
        (None, Some(path)) => serve(shared, options, path),
        (None, None) => Err(Failure::usage("give --config FILE, which lists who may use the service")),
    }
}

fn token(shared: &Shared) -> Exit {
    let (token, hash) = service::new_token().map_err(Failure::usage)?;
    match shared.json {
        true => terminal::print_json(&json!({"token": token, "token_sha256": hash}))?,
        false => terminal::print(&format!(
            "Give this token to its holder. It is kept nowhere:\n\n{token}\n\n\
             Put its hash in their [[principal]]:\n\ntoken_sha256 = \"{hash}\"\n"
        ))?,
    }
    Ok(0)
}

fn serve(shared: &Shared, options: &Serve, path: &Path) -> Exit {
    if shared.state.is_none() {
        return Err(Failure::usage(
            "serve needs --state, a folder or postgres://…, to keep sessions and questions in",
        ));
    }
    let tenant = shared.tenant.as_deref().unwrap_or_default();
    let mut config = Config::parse(path, &input::read_text(path)?, tenant).map_err(Failure::usage)?;
    config.listen = options.listen.unwrap_or(config.listen);
    for settings in config.tenants.values_mut() {
        if settings.workspace.is_none() {
            (settings.workspace, settings.workspace_name) =
                (shared.workspace.clone(), shared.workspace_name.clone());
        }
        settings.mcp_config = settings.mcp_config.take().or_else(|| shared.mcp_config.clone());
    }
    keep_workspaces_apart(&config.tenants)?;
    let mut private: Vec<_> = config.files_mut().map(|file| file.clone()).chain([path.to_owned()]).collect();
    // One tenant's credentials may lie in another's workspace or mount, so they are closed to all.
    for tenant in config.tenants.values() {
        if let Some(servers) = &tenant.mcp_config {
            private.extend(upstream::settings(servers, tenant.workspace.as_deref())?.into_secret_files());
        }
    }
    let builder = private.into_iter().fold(setup::without_workspace(shared), RuntimeBuilder::hide);
    let state = setup::with_tools(builder, shared)?.build()?;
    let mut tenants = BTreeMap::new();
    for (name, settings) in &config.tenants {
        tenants.insert(
            name.clone(),
            open_tenant(shared, options, &config, &state.for_tenant(name), (name, settings))?,
        );
    }
    let currents: Vec<_> =
        tenants.values().flat_map(|tenant: &Tenant| tenant.policies.values().cloned()).collect();
    // A process that takes requests has its tools.
    currents.iter().for_each(|current| current.wait(Need::All));
    let served = service::serve(config, state, tenants, |news| terminal::note(news), warn);
    currents.iter().for_each(|current| current.stop());
    served.map(|()| 0).map_err(Failure::usage)
}

fn warn(warning: &str) {
    terminal::warning(warning);
}

/// Each tenant has tool servers of its own, even from one settings file, since a server may remember things.
fn open_tenant(
    shared: &Shared,
    options: &Serve,
    config: &Config,
    state: &Runtime,
    (name, settings): (&str, &TenantSettings),
) -> Result<Tenant, Failure> {
    let runtime = state.rebuilt(|builder| {
        let builder = settings.workspace.iter().fold(builder, RuntimeBuilder::workspace);
        settings.workspace_name.iter().fold(builder, RuntimeBuilder::workspace_name)
    })?;
    let agents: Vec<_> = config.agents().filter(|grant| grant.tenant() == name).collect();
    let servers = settings.mcp_config.as_deref().filter(|_| !agents.is_empty());
    let servers = servers
        .map(|path| upstream::start_from(path, settings.workspace.as_deref(), shared).map(Arc::new))
        .transpose()?;
    let mut policies = BTreeMap::new();
    for grant in agents {
        let paths = [&shared.policy[..], &grant.policy].concat();
        // Read first, so that no change to a file can slip in unseen.
        let files = PolicyFiles::new(paths.clone());
        let policy = setup::policy(&paths, &shared.allow)?;
        let labelled = input::with_author(RunOptions::new(), &grant.author, &policy);
        drop(labelled.map_err(|failure| {
            Failure::usage(format!("{}: {}", grant.name, failure.into_message().trim_start_matches("--")))
        })?);
        if !policies.contains_key(&grant.policy) {
            let limits = options.limits.over(policy.limits());
            let base = runtime.with_policy(policy)?.rebuilt(|builder| builder.limits(limits))?;
            let reload = reloading(files, &base, shared, options.limits);
            policies.insert(grant.policy.clone(), Current::new(base, servers.clone(), reload, warn));
        }
    }
    Ok(Tenant { runtime, policies })
}

/// Files are the one thing that the store doesn't keep apart by tenant.
#[expect(clippy::disallowed_methods, reason = "the operator names these folders, and no script does")]
fn keep_workspaces_apart(tenants: &BTreeMap<String, TenantSettings>) -> Result<(), Failure> {
    let mut earlier: Vec<(&String, PathBuf)> = Vec::new();
    for (name, folder) in
        tenants.iter().filter_map(|(name, settings)| Some((name, settings.workspace.as_ref()?)))
    {
        let own = folder
            .canonicalize()
            .map_err(|error| Failure::usage(format!("the workspace {}: {error}", folder.display())))?;
        if let Some((other, _)) =
            earlier.iter().find(|(_, theirs)| theirs.starts_with(&own) || own.starts_with(theirs))
        {
            return Err(Failure::usage(format!(
                "the tenants {other:?} and {name:?} would see each other's files: give each a `workspace` of its own, under [tenant.NAME]"
            )));
        }
        earlier.push((name, own));
    }
    // The labels of files are kept under this name, so one tenant's write would replace the other's labels.
    let mut names = BTreeSet::new();
    let mut given = tenants.values().filter_map(|settings| settings.workspace_name.as_ref());
    match given.find(|name| !names.insert(*name)) {
        Some(name) => {
            Err(Failure::usage(format!("two tenants have the `workspace_name` {name:?}; each needs its own")))
        }
        None => Ok(()),
    }
}
