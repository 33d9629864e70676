//! Putting a runtime together.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tidegate_capability::{Capability, CapabilityPolicy, Floor, Limits};

use super::Runtime;
use crate::boundary::effects::Boundary;
use crate::boundary::environment::Environment;
use crate::boundary::settings::BoundarySettings;
use crate::journal::{Archive, Key, Secret, Subscriber};
use crate::report::approval::AnyApprover;
use crate::run::judges::Judges;
use crate::run::shared::{Randomness, Shared};
use crate::run::tracer::Tracer;
use crate::run::workspace_name::NamedWorkspace;
use crate::threads::Pool;
use crate::threads::Tasks;
use crate::tools::{Toolbox, mock};
use crate::{Answer, Approver, Error, Event, InMemoryStore, Policy, Question, Store, Tool, UntrustedText};

const UNKEYED: &str =
    "journals are signed with no key, so whoever can write to the store can forge them: set journal_key";

/// The settings of a [`Runtime`]. Mistakes are reported by [`build`](Self::build).
#[derive(Clone, Default)]
#[must_use]
pub struct RuntimeBuilder {
    policies: Vec<Arc<dyn CapabilityPolicy>>,
    pub(super) policy_file: Option<Policy>,
    floors: Vec<Arc<dyn Floor>>,
    boundary: Option<BoundarySettings>,
    hidden: Vec<PathBuf>,
    limits: Option<Limits>,
    workspace: Option<PathBuf>,
    workspace_name: Option<String>,
    environment: Environment,
    tools: Vec<Tool>,
    unlisted_servers: Vec<String>,
    agents: Vec<Tool>,
    syscalls: Vec<(Tool, Capability)>,
    storage: Storage,
    journal_key: Option<Vec<u8>>,
    old_journal_keys: Vec<Secret>,
    /// Whether journals go to a host's store with no key to sign them.
    unkeyed: bool,
    state_folder: Option<PathBuf>,
    has_database: bool,
    tenant: String,
    memory_quota: Option<u64>,
    untrusted: UntrustedText,
    asker: Option<AnyApprover>,
    approval_ttl: Option<Duration>,
    subscribers: Vec<Subscriber>,
    tracer: Option<Arc<dyn Tracer>>,
    pub(super) stress_collector: bool,
    pub(super) avoid_fast_paths: bool,
    fault: Option<String>,
}

#[derive(Clone, Default)]
enum Storage {
    #[default]
    None,
    /// Opened by an earlier build, and whether it keeps journals.
    Open(Box<Archive>, bool),
    Host(Arc<dyn Store>),
    #[cfg(feature = "sqlite")]
    Folder(PathBuf),
    #[cfg(feature = "postgres")]
    Database(PathBuf),
}

impl RuntimeBuilder {
    /// How long a suspended run's question can be approved for, unless [set](Self::approval_ttl).
    pub const DEFAULT_APPROVAL_TTL: Duration = Duration::from_secs(24 * 60 * 60);

    /// The bytes that one tenant may keep in memory keys, unless [set](Self::memory_quota).
    pub const DEFAULT_MEMORY_QUOTA: u64 = 64 << 20;

    /// Adds a policy. Given several, the strictest wins.
    ///
    /// A [`Policy`] brings its limits and its settings for files, the scan and the sandbox, so
    /// there can be only one of those. [`Policy::from_files`] makes one of several files.
    pub fn policy(mut self, policy: impl CapabilityPolicy + 'static) -> Self {
        match (&policy as &dyn std::any::Any).downcast_ref::<Policy>() {
            Some(_) if self.policy_file.is_some() => {
                self.fault =
                    Some("a runtime takes one Policy; to layer files, read them with from_files".into());
            }
            Some(file) => self.policy_file = Some(file.clone()),
            None if policy.has_settings() => {
                self.fault = Some(
                    "a Policy in an Arc would lose its file, limits and boundary; pass a clone of it".into(),
                );
            }
            None => self.policies.push(Arc::new(policy)),
        }
        self
    }

    /// Adds a floor, which is asked before any policy and can only refuse.
    pub fn floor(mut self, floor: impl Floor + 'static) -> Self {
        self.floors.push(Arc::new(floor));
        self
    }

    /// Sets mounts, staging, the scan and the sandbox, where no [`Policy`] has settings for them.
    pub fn boundary(mut self, settings: BoundarySettings) -> Self {
        self.boundary = Some(settings);
        self
    }

    /// Keeps scripts from reading or writing one of the host's own files, whatever the policy says.
    pub fn hide(mut self, path: impl Into<PathBuf>) -> Self {
        self.hidden.push(path.into());
        self
    }

    /// Sets the limits of each run, in place of a [`Policy`]'s.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = Some(limits);
        self
    }

    /// Sets the folder that scripts' paths are relative to. Without one there are no files.
    pub fn workspace(mut self, folder: impl Into<PathBuf>) -> Self {
        self.workspace = Some(folder.into());
        self
    }

    /// What journals call the workspace, in place of its path. A run resumes only in the workspace
    /// that it began in, so give this where one workspace has different paths, or has been moved.
    /// The labels of its files follow the name too.
    pub fn workspace_name(mut self, name: impl Into<String>) -> Self {
        self.workspace_name = Some(name.into());
        self
    }

    /// Sets the variables that `env` requests read and rules pass to children, in place of the process's.
    pub fn environment<K: Into<String>, V: Into<String>>(
        mut self,
        variables: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        let variables = variables.into_iter().map(|(name, value)| (name.into(), value.into()));
        self.environment = Environment::Given(variables.collect());
        self
    }

    /// Adds a tool.
    pub fn tool(mut self, tool: Tool) -> Self {
        self.tools.push(tool);
        self
    }

    /// Adds an agent.
    pub fn agent(mut self, agent: Tool) -> Self {
        self.agents.push(agent);
        self
    }

    /// Adds a versioned service, such as `sys.v1.mail.send`. A script needs both `syscall` and
    /// `capability` to call it.
    pub fn syscall(mut self, service: Tool, capability: Capability) -> Self {
        self.syscalls.push((service, capability));
        self
    }

    /// Adds recorded tools, for a dry run.
    ///
    /// `json` is `{name: [{"args"?, "result" or "error", "delay_ms"?}]}`. The first entry whose
    /// `args` equal the call's, or that has none, answers. `agent:NAME` is an agent.
    pub fn mock_tools(mut self, json: &str) -> Result<Self, Error> {
        let mocks = mock::parse(json).map_err(Error::Configuration)?;
        self.tools.extend(mocks.tools);
        self.agents.extend(mocks.agents);
        Ok(self)
    }

    /// Keeps journals, memory and the labels of files in this folder, in SQLite.
    ///
    /// With the `postgres` feature it may be a `postgres://` address instead, which many machines can
    /// share. That needs a [key](Self::journal_key), here or in `TIDEGATE_JOURNAL_KEY`.
    #[cfg(feature = "sqlite")]
    pub fn state(mut self, folder: impl Into<PathBuf>) -> Self {
        match folder.into() {
            folder if !crate::store::is_database(&folder) => self.storage = Storage::Folder(folder),
            #[cfg(feature = "postgres")]
            address => self.storage = Storage::Database(address),
            #[cfg(not(feature = "postgres"))]
            _ => self.fault = Some("a database's address needs the `postgres` feature".into()),
        }
        self
    }

    /// Shares `other`'s store, with its connections and its keys. Not stable.
    #[doc(hidden)]
    pub fn state_of(self, other: &Runtime) -> Self {
        let Self { storage, unkeyed, state_folder, has_database, .. } = Self::clone(&other.recipe);
        Self { storage, unkeyed, state_folder, has_database, ..self }
    }

    /// Keeps journals, memory and the labels of files in the host's own store.
    pub fn store(mut self, store: impl Store + 'static) -> Self {
        self.storage = Storage::Host(Arc::new(store));
        self
    }

    /// Signs journals with this key, so that nobody without it can edit one unnoticed.
    ///
    /// Without it, a state folder makes a key and keeps it beside its database, and the chain in a
    /// host's store shows only accidental damage, which is warned of and stamped on every report.
    pub fn journal_key(mut self, key: impl AsRef<[u8]>) -> Self {
        self.journal_key = Some(key.as_ref().to_owned());
        self
    }

    /// Adds a key that is being replaced. What it signed is still believed, and nothing new is signed with it.
    pub fn old_journal_key(mut self, key: impl AsRef<[u8]>) -> Self {
        self.old_journal_keys.push(Secret::new(key.as_ref()));
        self
    }

    /// Sets whose memory and runs these are. See also [`Runtime::for_tenant`].
    pub fn tenant(mut self, tenant: impl Into<String>) -> Self {
        self.tenant = tenant.into();
        self
    }

    /// Sets the bytes that one tenant may keep in memory keys.
    pub fn memory_quota(mut self, bytes: u64) -> Self {
        self.memory_quota = Some(bytes);
        self
    }

    /// Sets what a model is shown of untrusted text. It is withheld if either this or the [`Policy`] says so.
    pub fn untrusted(mut self, untrusted: UntrustedText) -> Self {
        self.untrusted = untrusted;
        self
    }

    /// Sets who answers when a policy asks. With nobody, an ask denies.
    pub fn approver(mut self, approver: impl Approver + 'static) -> Self {
        self.asker = Some(AnyApprover::Blocking(Arc::new(approver)));
        self
    }

    /// Sets an async function to answer when a policy asks.
    pub fn async_approver<F: Future<Output = Answer> + Send + 'static>(
        mut self,
        approver: impl Fn(Question) -> F + Send + Sync + 'static,
    ) -> Self {
        self.asker = Some(AnyApprover::from_async(approver));
        self
    }

    /// Sets how long a suspended run's question can be approved for. A later answer denies.
    pub fn approval_ttl(mut self, ttl: Duration) -> Self {
        self.approval_ttl = Some(ttl);
        self
    }

    /// Passes on every event of every run as it happens, whether or not a journal is kept.
    pub fn on_event(mut self, on_event: impl Fn(&Event) + Send + Sync + 'static) -> Self {
        self.subscribers.push(Arc::new(on_event));
        self
    }

    /// Sends each run and each of its calls to an OpenTelemetry collector, as spans.
    #[cfg(feature = "opentelemetry")]
    pub fn telemetry(mut self, telemetry: crate::Telemetry) -> Self {
        self.tracer = Some(telemetry.tracer());
        self
    }

    /// Says that the tools under `name` are not known yet, so a rule for them is no mistake. Not stable.
    #[doc(hidden)]
    pub fn unlisted_server(mut self, name: &str) -> Self {
        self.unlisted_servers.push(name.to_owned());
        self
    }

    /// Collects garbage at every safe point, which is very slow. For this project's tests; not stable.
    #[doc(hidden)]
    pub fn stress_collector(mut self, stress: bool) -> Self {
        self.stress_collector = stress;
        self
    }

    /// Runs scripts without the interpreter's fast paths. For this project's tests; not stable.
    #[doc(hidden)]
    pub fn avoid_fast_paths(mut self, avoid: bool) -> Self {
        self.avoid_fast_paths = avoid;
        self
    }

    /// Opens the workspace and the store, and checks the settings.
    pub fn build(mut self) -> Result<Runtime, Error> {
        if let Some(fault) = self.fault {
            return Err(Error::Configuration(fault));
        }
        if self.boundary.is_some() && self.policy_file.as_ref().is_some_and(Policy::sets_boundary) {
            let problem = "the Policy has settings for the boundary, which `boundary` would discard; keep them in one place";
            return Err(Error::Configuration(problem.into()));
        }
        if self.policies.is_empty() {
            self.policy_file.get_or_insert_default();
        }
        let (archive, keeps_journals) = self.open_archive()?;
        self.storage = Storage::Open(Box::new(archive.clone()), keeps_journals);
        let judges_in_code = !(self.policies.is_empty() && self.floors.is_empty());
        let (recipe, file) = (Arc::new(self.clone()), self.policy_file);
        if let Some(file) = &file {
            self.policies.insert(0, Arc::new(file.clone()));
        }
        let spelling = file.clone().unwrap_or_default();
        for tool in self.tools.iter().chain(&self.agents).chain(self.syscalls.iter().map(|(tool, _)| tool)) {
            let checked = tool.labels.iter().try_for_each(|(_, label)| spelling.check_spelling(label));
            checked.map_err(|problem| Error::Configuration(format!("{}: {problem}", tool.spec.name)))?;
        }
        let toolbox = Toolbox::new(self.tools, self.agents, self.syscalls)?;

        let settings =
            self.boundary.or_else(|| file.as_ref().map(|file| file.boundary().clone())).unwrap_or_default();
        let boundary = Boundary::open(
            self.workspace.as_deref(),
            &settings,
            file.as_ref().map_or(&[], Policy::paths),
            &self.hidden,
            self.state_folder.as_deref(),
        )
        .map_err(|error| Error::Configuration(error.to_string()))?;
        self.floors.insert(0, boundary.floor());
        let judges = Judges::new(self.floors, self.policies, boundary.scan());

        let unkeyed = self.unkeyed.then(|| UNKEYED.to_owned());
        let unkept = file.iter().filter(|_| !keeps_journals).flat_map(Policy::budgets_that_need_a_store);
        let limits =
            self.limits.or_else(|| file.as_ref().map(|file| file.limits().clone())).unwrap_or_default();
        let pool = Arc::new(Pool::default());
        let shared = Shared {
            unprotected: judges.weakened().chain(boundary.weakened()).chain(unkeyed).chain(unkept).collect(),
            judges,
            withholds: file.iter().map(Policy::untrusted).fold(self.untrusted, Ord::max)
                == UntrustedText::Withheld,
            accepts_secrets: file.as_ref().is_none_or(Policy::accepts_secrets),
            policy_digest: file.as_ref().map(Policy::digest),
            policy_kept_for: Default::default(),
            approval_ttl: self.approval_ttl.or(limits.approval_time).unwrap_or(Self::DEFAULT_APPROVAL_TTL),
            limits,
            policy_file: file,
            judges_in_code,
            toolbox,
            unlisted_servers: self.unlisted_servers,
            mounts: settings.mounts.iter().map(|mount| mount.at.clone()).collect(),
            workspace: boundary.workspace().map(|path| {
                self.workspace_name.clone().unwrap_or_else(|| path.to_string_lossy().into_owned())
            }),
            named_workspace: (self.workspace_name.as_deref().zip(boundary.workspace()))
                .map(|(name, path)| NamedWorkspace::new(name, path)),
            boundary,
            environment: match self.environment {
                Environment::Process if self.has_database => Environment::ProcessWithoutPassword,
                environment => environment,
            },
            has_one_machine: !self.has_database,
            archive,
            keeps_journals,
            memory_quota: self.memory_quota.unwrap_or(Self::DEFAULT_MEMORY_QUOTA),
            asker: self.asker,
            subscribers: self.subscribers,
            tracer: self.tracer,
            tasks: Tasks::on(&pool),
            pool,
            randomness: Randomness::default(),
        };
        let runtime =
            Runtime { shared: Arc::new(shared), recipe, tenant: self.tenant.into(), parked: Arc::default() };
        if tracing::enabled!(target: "tidegate", tracing::Level::WARN) {
            runtime.warnings().iter().for_each(|warning| tracing::warn!(target: "tidegate", "{warning}"));
        }
        Ok(runtime)
    }

    fn open_archive(&mut self) -> Result<(Archive, bool), Error> {
        let keeps_journals = !matches!(self.storage, Storage::None);
        let (store, key): (Arc<dyn Store>, _) = match std::mem::take(&mut self.storage) {
            // Questions' ids are digests of secrets among other things, so they need a key too.
            Storage::None => {
                (Arc::new(InMemoryStore::new()), Secret::new(&Randomness::default().draw().to_le_bytes()))
            }
            Storage::Open(archive, keeps_journals) => return Ok((*archive, keeps_journals)),
            Storage::Host(store) => {
                self.unkeyed = self.journal_key.is_none();
                (store, Secret::new(&[]))
            }
            #[cfg(feature = "sqlite")]
            Storage::Folder(folder) => {
                let store = crate::store::SqliteStore::open(folder)?;
                self.state_folder = Some(store.folder().to_owned());
                let key = Secret::new(store.key());
                (Arc::new(store), key)
            }
            #[cfg(feature = "postgres")]
            Storage::Database(address) => {
                self.has_database = true;
                let key = self.journal_key.take();
                return Ok((
                    super::database::open(&address, key.as_deref(), &self.old_journal_keys)?.1,
                    true,
                ));
            }
        };
        let key = self.journal_key.take().map_or(key, |given| Secret::new(&given));
        Ok((Archive { store, key: Key::new(key, &self.old_journal_keys) }, keeps_journals))
    }
}

impl fmt::Debug for RuntimeBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RuntimeBuilder").field("tools", &self.tools).finish_non_exhaustive()
    }
}
