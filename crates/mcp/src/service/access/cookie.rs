//! What a browser holds in place of a token. It is signed, so that any process can read it, and it opens
//! only the pages.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};

use super::{Caller, Directory, Proof};
use crate::service::now_ms;

const LIFE_MS: u64 = 12 * 60 * 60 * 1000;

#[derive(Serialize, Deserialize)]
struct Content {
    name: String,
    /// Only for those who came with a JWT.
    groups: Vec<String>,
    expires_ms: u64,
}

impl Directory {
    /// A cookie's value, and its life in seconds.
    pub fn cookie_for(&self, caller: &Caller) -> (String, u64) {
        let (hash, groups, expires_ms) = match &caller.proof {
            Proof::Token { hash } => (hash.as_str(), Vec::new(), u64::MAX),
            Proof::Jwt { groups, expires_ms } => ("", groups.clone(), *expires_ms),
        };
        let (name, expires_ms) = (caller.principal.name.clone(), expires_ms.min(now_ms() + LIFE_MS));
        let content = URL_SAFE_NO_PAD
            .encode(serde_json::to_vec(&Content { name, groups, expires_ms }).unwrap_or_default());
        // The hash is signed and not sent, so the cookie ends when its token is taken out of the settings.
        let signature = self.signer.sign(&["cookie", &content, hash]);
        (format!("{content}.{signature}"), expires_ms.saturating_sub(now_ms()) / 1000)
    }

    pub fn read_cookie(&self, value: &str) -> Option<Caller> {
        let (content, signature) = value.split_once('.')?;
        let Content { name, groups, expires_ms } =
            serde_json::from_slice(&URL_SAFE_NO_PAD.decode(content).ok()?).ok()?;
        let is_good = |hash: &str| {
            now_ms() < expires_ms && self.signer.has_signed(&["cookie", content, hash], signature)
        };
        if groups.is_empty() {
            self.holder_of(self.by_hash.iter().find(|(hash, grant)| grant.name == name && is_good(hash))?.0)
        } else {
            self.member_of(name, &groups, expires_ms).filter(|_| is_good(""))
        }
    }

    /// What the form for one question carries, to show that it was served to this approver and is no other site's.
    pub fn csrf_token(&self, caller: &Caller, question: &str) -> String {
        self.signer.sign(&["form", caller.tenant(), &caller.principal.name, question])
    }

    pub fn is_csrf_token(&self, caller: &Caller, question: &str, token: &str) -> bool {
        self.signer.has_signed(&["form", caller.tenant(), &caller.principal.name, question], token)
    }
}
