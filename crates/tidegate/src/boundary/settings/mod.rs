//! What a host may configure beneath its policy.

mod sections;
mod validate;

use std::collections::BTreeMap;

use std::path::PathBuf;

pub(crate) use sections::{
    Credential, FloorSettings, FsSettings, HardLinks, Mount, NetworkSettings, Roots, SandboxMode,
    SandboxSettings, ScanSettings, Writes,
};

/// Settings of the layers that hold under every policy: the floor, the threat scan, mounts, staged
/// writes, the network and the sandbox.
///
/// A policy file carries its own. A host whose policy is written in Rust builds one:
///
/// ```
/// let settings = tidegate::BoundarySettings::default().protect("deploy/**").scan_urls(["github.com"]);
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
    pub fn scan_urls(mut self, hosts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.scan.urls = Some(hosts.into_iter().map(Into::into).collect());
        self
    }

    /// Refuses outgoing content that holds a long run of base64 or hexadecimal.
    pub fn scan_blobs(mut self) -> Self {
        self.scan.blobs = true;
        self
    }

    /// Holds the writes of a run and its child processes until it ends cleanly.
    pub fn stage_writes(mut self) -> Self {
        self.fs.writes = Writes::Staged;
        self
    }

    /// Stages writes, and keeps them for a person to apply or discard even after a clean end.
    pub fn review_writes(mut self) -> Self {
        self.fs.writes = Writes::Reviewed;
        self
    }

    /// Lets every hard link be read, though its other names may be outside the workspace. Every report says so.
    pub fn read_hard_links(mut self) -> Self {
        self.fs.hard_links = HardLinks::Read;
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

    /// Trusts the system's certificate authorities for HTTPS, in place of the bundled ones.
    pub fn system_roots(mut self) -> Self {
        self.network.roots = Roots::System;
        self
    }

    /// Sends scripts' requests through the HTTP proxy at `url`, but for those to a
    /// [private host](Self::private_host). Every report says so.
    pub fn proxy(mut self, url: impl Into<String>) -> Self {
        self.network.proxy = Some(url.into());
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
        let reads_links = self.fs.hard_links == HardLinks::Read;
        let proxied =
            "requests go through a proxy, which looks names up itself and must refuse private addresses";
        lifted
            .chain(self.network.proxy.as_ref().map(|_| proxied.to_owned()))
            .chain(reads_links.then(|| "hard links to files outside the workspace can be read".to_owned()))
            .chain(unconfined.then(|| "the sandbox is off: child processes are unconfined".to_owned()))
            .collect()
    }
}
