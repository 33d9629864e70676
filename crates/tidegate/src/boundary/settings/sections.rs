//! Each table of the policy file that configures the boundary.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Deserializer};

use crate::boundary::units::parse_size;

/// `[floor]`
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct FloorSettings {
    pub protect: Vec<String>,
    pub unprotect: Vec<String>,
}

/// `[scan]`
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ScanSettings {
    /// Left out, links may go anywhere. An empty list refuses every link.
    pub urls: Option<Vec<String>>,
    pub blobs: bool,
}

/// `[fs]`
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct FsSettings {
    pub writes: Writes,
    pub hard_links: HardLinks,
}

/// Which hard links to files outside the roots can be read. None can be written through.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum HardLinks {
    /// Those of git, uv and pnpm.
    Packages,
    Read,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Writes {
    Direct,
    Staged,
    Reviewed,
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
#[derive(Clone, Debug, Deserialize, PartialEq)]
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
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct NetworkSettings {
    /// Names that may resolve to a private address.
    pub private_hosts: Vec<String>,
    #[serde(deserialize_with = "size")]
    #[cfg_attr(not(feature = "network"), allow(dead_code, reason = "such a build refuses every request"))]
    pub max_body: u64,
    #[cfg_attr(not(feature = "network"), allow(dead_code, reason = "such a build refuses every request"))]
    pub roots: Roots,
    pub proxy: Option<String>,
}

/// The certificate authorities that HTTPS trusts.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Roots {
    /// Mozilla's, as of this build.
    Bundled,
    System,
}

/// `[credentials.NAME]`
#[derive(Clone, Deserialize, PartialEq)]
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

impl Default for FsSettings {
    fn default() -> Self {
        Self { writes: Writes::Direct, hard_links: HardLinks::Packages }
    }
}

impl Default for SandboxSettings {
    fn default() -> Self {
        Self { mode: SandboxMode::On, read: Vec::new(), memory: 4 << 30, processes: 512 }
    }
}

impl Default for NetworkSettings {
    fn default() -> Self {
        Self { private_hosts: Vec::new(), max_body: 16 << 20, roots: Roots::Bundled, proxy: None }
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
    pub fn reveal(&self) -> Result<String, String> {
        let value = self.value.clone().or_else(|| std::env::var(&self.env).ok());
        value.filter(|value| !value.is_empty()).ok_or_else(|| format!("the host has not set {}", self.env))
    }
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
