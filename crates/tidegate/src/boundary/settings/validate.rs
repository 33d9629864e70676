//! Refusing settings that could not be enforced as written.

use tidegate_capability::WORKSPACE;

use super::{BoundarySettings, Credential, Mount};
use crate::boundary::path_names::{DEFAULT_PROTECTED, PathSet};

/// A setting that can't be enforced as written.
#[derive(Debug, thiserror::Error)]
#[error("{key}: {message}")]
pub(crate) struct SettingsError {
    /// The dotted key in the policy file, such as `floor.unprotect`.
    pub key: String,
    pub message: String,
}

impl BoundarySettings {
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
        let is_proxy = |url: url::Url| matches!(url.scheme(), "http" | "https");
        if self.network.proxy.as_ref().is_some_and(|proxy| !url::Url::parse(proxy).is_ok_and(is_proxy)) {
            return Err(error("network.proxy", "write it like \"http://proxy.example:3128\"".to_owned()));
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
    if std::path::Path::new(at).starts_with(WORKSPACE) {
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
