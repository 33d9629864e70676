//! What a host may configure beneath its policy. Each section is a table of the policy file.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Deserializer};

use crate::floor::{DEFAULT_PROTECTED, PathSet};

/// Settings of the layers that hold under every policy: the floor, the threat scan, mounts, staged
/// writes, the network and the sandbox.
///
/// A policy file carries its own. A host whose policy is written in Rust builds one:
///
/// ```
/// let settings = tidegate::BoundarySettings::default().protect("deploy/**").links_only_to(["github.com"]);
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct BoundarySettings {
    pub(crate) floor: FloorSettings,
    pub(crate) scan: ScanSettings,
    pub(crate) fs: FsSettings,
    pub(crate) mounts: Vec<Mount>,
    pub(crate) sandbox: SandboxSettings,
    pub(crate) network: NetworkSettings,
    pub(crate) credentials: BTreeMap<String, Credential>,
}

/// `[floor]`
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct FloorSettings {
    pub protect: Vec<String>,
    pub unprotect: Vec<String>,
}

/// `[scan]`
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ScanSettings {
    /// Left out, links may go anywhere. An empty list refuses every link.
    pub urls: Option<Vec<String>>,
    pub blobs: bool,
}

/// `[fs]`
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct FsSettings {
    pub writes: Writes,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Writes {
    Direct,
    Staged,
}

/// `[[mount]]`
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Mount {
    /// The folder on the host.
    pub path: PathBuf,
    /// The absolute path under which scripts and rules know it.
    pub at: String,
    #[serde(default)]
    pub writable: bool,
}

/// `[sandbox]`
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SandboxSettings {
    pub mode: SandboxMode,
    /// Host folders that a child may read besides the system's, such as a toolchain.
    pub read: Vec<PathBuf>,
    /// The data segment of each process.
    #[serde(deserialize_with = "size")]
    pub memory: u64,
    pub processes: u64,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SandboxMode {
    On,
    Off,
}

/// `[network]`
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct NetworkSettings {
    /// Names that may resolve to a private address.
    pub private_hosts: Vec<String>,
    #[serde(deserialize_with = "size")]
    #[cfg_attr(not(feature = "network"), allow(dead_code, reason = "such a build refuses every request"))]
    pub max_body: u64,
}

/// `[credentials.NAME]`
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Credential {
    /// The host's variable that holds the value, read at each use.
    pub env: String,
    /// The only origin to which it is sent. Without one it serves child processes only.
    pub origin: Option<String>,
    pub header: Option<String>,
    pub prefix: Option<String>,
    /// A value that a Rust host supplied in place of a variable.
    #[serde(skip)]
    pub value: Option<String>,
}

/// A setting that can't be enforced as written.
#[derive(Debug, thiserror::Error)]
#[error("{key}: {message}")]
pub(crate) struct SettingsError {
    /// The dotted key in the policy file, such as `floor.unprotect`.
    pub key: String,
    pub message: String,
}

impl Default for FsSettings {
    fn default() -> Self {
        Self { writes: Writes::Direct }
    }
}

impl Default for SandboxSettings {
    fn default() -> Self {
        Self { mode: SandboxMode::On, read: Vec::new(), memory: 4 << 30, processes: 512 }
    }
}

impl Default for NetworkSettings {
    fn default() -> Self {
        Self { private_hosts: Vec::new(), max_body: 16 << 20 }
    }
}

impl fmt::Debug for Credential {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Credential")
            .field("env", &self.env)
            .field("origin", &self.origin)
            .finish_non_exhaustive()
    }
}

impl Credential {
    /// The secret itself, or what the operator must do to supply it.
    pub(super) fn reveal(&self) -> Result<String, String> {
        let value = self.value.clone().or_else(|| std::env::var(&self.env).ok());
        value.filter(|value| !value.is_empty()).ok_or_else(|| format!("the host has not set {}", self.env))
    }
}

impl BoundarySettings {
    /// Forbids writes to paths that match `glob`, and to everything below them.
    pub fn protect(mut self, glob: impl Into<String>) -> Self {
        self.floor.protect.push(glob.into());
        self
    }

    /// Lifts one of the floor's defaults, such as `.github/workflows`. Every report says so.
    pub fn unprotect(mut self, default: impl Into<String>) -> Self {
        self.floor.unprotect.push(default.into());
        self
    }

    /// Refuses outgoing content that links to any other host. `*.example.com` covers subdomains.
    pub fn links_only_to(mut self, hosts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.scan.urls = Some(hosts.into_iter().map(Into::into).collect());
        self
    }

    /// Refuses outgoing content that holds a long run of base64 or hexadecimal.
    pub fn refuse_blobs(mut self) -> Self {
        self.scan.blobs = true;
        self
    }

    /// Holds a run's writes until it ends cleanly. Child processes are then refused.
    pub fn stage_writes(mut self) -> Self {
        self.fs.writes = Writes::Staged;
        self
    }

    /// Shows the host's `folder`, read-only, at the absolute path `at`. The policy still decides.
    pub fn mount(mut self, folder: impl Into<PathBuf>, at: impl Into<String>) -> Self {
        self.mounts.push(Mount { path: folder.into(), at: at.into(), writable: false });
        self
    }

    /// Like [`mount`](Self::mount), and the policy may grant writes there.
    pub fn mount_writable(mut self, folder: impl Into<PathBuf>, at: impl Into<String>) -> Self {
        self.mounts.push(Mount { path: folder.into(), at: at.into(), writable: true });
        self
    }

    /// Lets child processes read a host folder besides the system's, such as a toolchain.
    pub fn sandbox_read(mut self, folder: impl Into<PathBuf>) -> Self {
        self.sandbox.read.push(folder.into());
        self
    }

    /// Starts child processes with all of the host's authority. Every report says so.
    pub fn sandbox_off(mut self) -> Self {
        self.sandbox.mode = SandboxMode::Off;
        self
    }

    /// Lets `host` resolve to a private, loopback or link-local address.
    pub fn private_host(mut self, host: impl Into<String>) -> Self {
        self.network.private_hosts.push(host.into());
        self
    }

    /// Registers a credential that an allow may attach by `name`. It is sent to `origin` alone, as
    /// a bearer token; with no origin it serves only child processes, which read it from a pipe.
    pub fn credential(
        mut self,
        name: impl Into<String>,
        origin: Option<&str>,
        value: impl Into<String>,
    ) -> Self {
        let name = name.into();
        let origin = origin.map(str::to_owned);
        let credential =
            Credential { env: name.clone(), origin, header: None, prefix: None, value: Some(value.into()) };
        self.credentials.insert(name, credential);
        self
    }

    /// The protections that these settings switch off.
    pub(crate) fn weakened(&self) -> Vec<String> {
        let lifted = self.floor.unprotect.iter().map(|name| format!("the floor does not protect {name}"));
        let unconfined = self.sandbox.mode == SandboxMode::Off;
        lifted
            .chain(unconfined.then(|| "the sandbox is off: child processes are unconfined".to_owned()))
            .collect()
    }

    /// Checks everything that can be checked without touching the disk.
    pub(crate) fn validate(&self) -> Result<(), SettingsError> {
        let error = |key: &str, message: String| SettingsError { key: key.to_owned(), message };
        PathSet::new(&self.floor.protect).map_err(|message| error("floor.protect", message))?;
        if let Some(name) =
            self.floor.unprotect.iter().find(|name| !DEFAULT_PROTECTED.contains(&name.as_str()))
        {
            let defaults = DEFAULT_PROTECTED.join(", ");
            return Err(error(
                "floor.unprotect",
                format!("{name:?} is not a default; choose from {defaults}"),
            ));
        }
        for host in self.scan.urls.iter().flatten() {
            check_host(host.strip_prefix("*.").unwrap_or(host))
                .map_err(|message| error("scan.urls", message))?;
        }
        for host in &self.network.private_hosts {
            check_host(host).map_err(|message| error("network.private_hosts", message))?;
        }
        for (index, mount) in self.mounts.iter().enumerate() {
            check_mount_point(&mount.at, &self.mounts[..index])
                .map_err(|message| error("mount.at", message))?;
        }
        if let Some(folder) = self.sandbox.read.iter().find(|folder| !folder.is_absolute()) {
            return Err(error("sandbox.read", format!("{folder:?} must be an absolute path")));
        }
        for (name, credential) in &self.credentials {
            check_credential(credential).map_err(|message| error(&format!("credentials.{name}"), message))?;
        }
        Ok(())
    }
}

fn check_host(host: &str) -> Result<(), String> {
    match url::Host::parse(host) {
        Ok(_) if !host.contains('*') => Ok(()),
        _ => {
            Err(format!("{host:?} is not a host name; write it like \"example.com\", with no scheme or path"))
        }
    }
}

fn check_mount_point(at: &str, earlier: &[Mount]) -> Result<(), String> {
    let plain = |name: &str| !matches!(name, "" | "." | "..");
    if !at.strip_prefix('/').is_some_and(|rest| rest.split('/').all(plain)) {
        return Err(format!("{at:?} must be a plain absolute path, such as \"/data\""));
    }
    if std::path::Path::new(at).starts_with(super::WORKSPACE) {
        return Err(format!("{at:?} is where scripts see the workspace"));
    }
    let nested = |other: &&Mount| {
        std::path::Path::new(at).starts_with(&other.at) || std::path::Path::new(&other.at).starts_with(at)
    };
    match earlier.iter().find(nested) {
        Some(other) => Err(format!("{at:?} overlaps the mount at {:?}", other.at)),
        None => Ok(()),
    }
}

fn check_credential(credential: &Credential) -> Result<(), String> {
    if let Some(origin) = &credential.origin {
        let bare = |url: url::Url| {
            matches!(url.scheme(), "http" | "https") && url.path() == "/" && url.query().is_none()
        };
        if origin.contains('*') || !url::Url::parse(origin).is_ok_and(bare) {
            return Err(format!("{origin:?} is not an origin; write it like \"https://api.example.com\""));
        }
    } else if credential.header.is_some() || credential.prefix.is_some() {
        return Err(
            "a credential with a `header` or `prefix` needs the `origin` to which it is sent".to_owned()
        );
    }
    match &credential.header {
        Some(name)
            if name.is_empty()
                || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) =>
        {
            Err(format!("{name:?} is not a header name"))
        }
        _ => Ok(()),
    }
}

/// Reads a size such as `512`, `64KiB` or `10MB`.
fn parse_size(text: &str) -> Result<u64, String> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit: Option<u64> = match unit.trim() {
        "" | "B" => Some(1),
        "KiB" => Some(1 << 10),
        "MiB" => Some(1 << 20),
        "GiB" => Some(1 << 30),
        "KB" | "kB" => Some(1_000),
        "MB" => Some(1_000_000),
        "GB" => Some(1_000_000_000),
        _ => None,
    };
    unit.zip(digits.parse::<u64>().ok())
        .and_then(|(unit, count)| count.checked_mul(unit))
        .ok_or_else(|| format!("{text:?} is not a size; write it like \"64MiB\""))
}

fn size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a size, such as \"64MiB\"")]
    enum Size {
        Bytes(u64),
        Text(String),
    }
    match Size::deserialize(deserializer)? {
        Size::Bytes(bytes) => Ok(bytes),
        Size::Text(text) => parse_size(&text).map_err(serde::de::Error::custom),
    }
}
