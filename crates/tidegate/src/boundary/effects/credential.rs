//! Credentials that a rule attaches to a request. The script names none and sees none.

use tidegate_capability::{REDACTED, Terms};
use tidegate_vm::machine::Permit;

use crate::boundary::settings::{BoundarySettings, Credential};

/// The credentials that every policy with a say attaches, each once.
pub(super) fn granted<'a>(
    permit: &'a Permit,
    settings: &'a BoundarySettings,
) -> Result<Vec<(&'a str, &'a Credential)>, String> {
    let find = |name| match settings.credentials.get(name) {
        Some(credential) => Ok((name, credential)),
        None => Err(format!("the policy attaches the credential {name:?}, which the host has not defined")),
    };
    permit.decision().agreed(Terms::credential_names).into_iter().map(find).collect()
}

/// `bytes` without the `secrets`, which a server or program may have echoed.
pub(super) fn redact(mut bytes: Vec<u8>, secrets: &[String]) -> Vec<u8> {
    for secret in secrets {
        let (mut kept, mut from) = (Vec::with_capacity(bytes.len()), 0);
        for at in memchr::memmem::find_iter(&bytes, secret) {
            kept.extend_from_slice(&bytes[from..at]);
            kept.extend_from_slice(REDACTED.as_bytes());
            from = at + secret.len();
        }
        kept.extend_from_slice(&bytes[from..]);
        bytes = kept;
    }
    bytes
}
