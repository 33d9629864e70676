//! Who a request is from, and what they may do.

mod cookie;
mod jwt;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use jwt::Verifier;
use sha2::{Digest, Sha256};
use tidegate::Runtime;
use tidegate::internal::Principal;

use super::config::{Config, Grant, Role};
use super::hex;
use super::reply::Refusal;
use crate::Error;

/// With the escapes of [`Caller::session`], it leaves room for a client's part of a session's name.
const LONGEST_NAME: usize = 120;
const LONGEST_SESSION: usize = 128;

/// A new token, and the hash that stands for it in the settings.
pub fn new_token() -> Result<(String, String), Error> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| Error(error.to_string()))?;
    let token = format!("tg_{}", hex(&bytes));
    let hash = hash_of(&token);
    Ok((token, hash))
}

/// A token is random and long, so a slow hash would add nothing.
fn hash_of(token: &str) -> String {
    hex(&Sha256::digest(token))
}

pub(super) fn check_name(name: &str) -> Result<(), String> {
    let is_fit = (1..=LONGEST_NAME).contains(&escaped(name).len()) && !name.contains(char::is_control);
    is_fit
        .then_some(())
        .ok_or(format!("a name must have from 1 to {LONGEST_NAME} bytes, and no control characters"))
}

fn escaped(name: &str) -> String {
    name.replace('%', "%25").replace('/', "%2F")
}

/// An authenticated principal, with what the settings grant them.
#[derive(Clone)]
pub(super) struct Caller {
    pub principal: Principal,
    pub roles: BTreeSet<Role>,
    /// Of several groups, the one that their scripts run under.
    pub grant: Arc<Grant>,
    proof: Proof,
}

/// What they showed. A cookie is good for no longer than that is.
#[derive(Clone)]
enum Proof {
    Token { hash: String },
    Jwt { groups: Vec<String>, expires_ms: u64 },
}

impl Caller {
    pub fn tenant(&self) -> &str {
        self.grant.tenant()
    }

    pub fn has(&self, role: Role) -> bool {
        self.roles.contains(&role)
    }

    pub fn needs(&self, any_of: &[Role]) -> Result<(), Refusal> {
        if any_of.iter().any(|role| self.has(*role)) {
            return Ok(());
        }
        let roles: Vec<_> = any_of.iter().map(|role| format!("{role:?}").to_lowercase()).collect();
        Err(Refusal::forbidden(format!("this needs the role {}", roles.join(" or "))))
    }

    /// What the store calls their session. The part before the first `/` is the principal's, and no name that
    /// a client gives can reach it.
    pub fn session(&self, name: Option<&str>) -> Result<String, Refusal> {
        let own = escaped(&self.principal.name);
        match name {
            None => Ok(own),
            Some(name) if (1..=LONGEST_SESSION).contains(&name.len()) && !name.contains(char::is_control) => {
                Ok(format!("{own}/{name}"))
            }
            Some(_) => Err(Refusal::bad(format!(
                "a session's name must have from 1 to {LONGEST_SESSION} characters"
            ))),
        }
    }
}

/// The principals and groups of the settings.
pub(super) struct Directory {
    by_hash: HashMap<String, Arc<Grant>>,
    groups: Vec<Arc<Grant>>,
    verifier: Option<Verifier>,
    /// It has the journal key.
    signer: Runtime,
}

impl Directory {
    pub async fn new(config: &Config, signer: Runtime, warn: fn(&str)) -> Result<Self, String> {
        let hashes = |grant: Arc<Grant>| grant.token_sha256.clone().into_iter().zip(std::iter::repeat(grant));
        Ok(Self {
            by_hash: config.principals.iter().cloned().map(Arc::new).flat_map(hashes).collect(),
            groups: config.groups.iter().cloned().map(Arc::new).collect(),
            verifier: match &config.jwt {
                Some(settings) => Some(Verifier::new(settings.clone(), warn).await?),
                None => None,
            },
            signer,
        })
    }

    pub async fn authenticate(&self, token: &str) -> Result<Caller, Refusal> {
        if let Some(caller) = self.holder_of(&hash_of(token)) {
            return Ok(caller);
        }
        let verifier = self.verifier.as_ref().filter(|_| token.contains('.'));
        let verifier =
            verifier.ok_or_else(|| Refusal::unknown("the token is not one that the service knows"))?;
        let claims = verifier.verify(token).await?;
        self.member_of(claims.name, &claims.groups, claims.expires_ms).ok_or_else(|| {
            Refusal::forbidden("the token is good, but the service grants nothing to any of its groups")
        })
    }

    fn holder_of(&self, hash: &str) -> Option<Caller> {
        let grant = Arc::clone(self.by_hash.get(hash)?);
        let principal = Principal { name: grant.name.clone(), group: None, owner: grant.owner.clone() };
        Some(Caller {
            principal,
            roles: grant.roles.clone(),
            grant,
            proof: Proof::Token { hash: hash.to_owned() },
        })
    }

    /// The first group in the settings decides the tenant. The others add their roles if they have the same.
    fn member_of(&self, name: String, groups: &[String], expires_ms: u64) -> Option<Caller> {
        let mut own: Vec<_> = self.groups.iter().filter(|group| groups.contains(&group.name)).collect();
        let first = *own.first()?;
        own.retain(|group| group.tenant() == first.tenant());
        let grant = Arc::clone(own.iter().find(|group| group.roles.contains(&Role::Agent)).unwrap_or(&first));
        Some(Caller {
            principal: Principal { name, group: Some(grant.name.clone()), owner: None },
            roles: own.iter().flat_map(|group| group.roles.iter().copied()).collect(),
            grant,
            proof: Proof::Jwt { groups: own.iter().map(|group| group.name.clone()).collect(), expires_ms },
        })
    }

    /// What the sender of a stored run is granted now, if they are still an agent of that tenant.
    pub fn grant_of(&self, tenant: &str, principal: &Principal) -> Option<&Arc<Grant>> {
        let grant = match &principal.group {
            Some(group) => self.groups.iter().find(|grant| grant.name == *group),
            None => self.by_hash.values().find(|grant| grant.name == principal.name),
        };
        grant.filter(|grant| grant.tenant() == tenant && grant.roles.contains(&Role::Agent))
    }
}
