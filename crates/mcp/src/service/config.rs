//! The service's settings file.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use reqwest::Url;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use super::access::check_name;
use super::limits::ServiceLimits;
use crate::Error;

/// The settings, checked, and with paths that no longer depend on where the file is.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    version: u32,
    /// The address to listen on.
    #[serde(default = "loopback")]
    pub listen: SocketAddr,
    pub(super) url: Option<WebAddress>,
    /// Every tenant that a grant names.
    #[serde(default, rename = "tenant")]
    pub tenants: BTreeMap<String, TenantSettings>,
    #[serde(default, rename = "principal")]
    pub(super) principals: Vec<Grant>,
    #[serde(default, rename = "group")]
    pub(super) groups: Vec<Grant>,
    pub(super) jwt: Option<JwtSettings>,
    pub(super) webhook: Option<WebhookSettings>,
    #[serde(default)]
    pub(super) limits: ServiceLimits,
}

fn loopback() -> SocketAddr {
    (Ipv4Addr::LOCALHOST, 8750).into()
}

/// `[tenant.NAME]`
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TenantSettings {
    /// The root of its scripts' paths.
    pub workspace: Option<PathBuf>,
    /// What journals call that folder.
    pub workspace_name: Option<String>,
    /// Its tool servers and agents.
    pub mcp_config: Option<PathBuf>,
    pub(super) webhook: Option<WebhookSettings>,
}

/// What a `[[principal]]`, or each member of a `[[group]]`, may do.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    /// The principal's name, or the group's.
    pub name: String,
    #[serde(default, deserialize_with = "one_or_many")]
    pub(super) token_sha256: Vec<String>,
    pub(super) owner: Option<String>,
    tenant: Option<String>,
    pub(super) roles: BTreeSet<Role>,
    /// The files of an agent's policy.
    #[serde(default, deserialize_with = "one_or_many")]
    pub policy: Vec<PathBuf>,
    /// The labels of what an agent's model reads elsewhere.
    #[serde(default)]
    pub author: Vec<String>,
}

impl Grant {
    /// Whose runs, sessions and memory it reaches.
    pub fn tenant(&self) -> &str {
        self.tenant.as_deref().unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Role {
    Agent,
    Approver,
    Auditor,
    Monitor,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct JwtSettings {
    pub issuer: String,
    pub audience: String,
    pub keys_url: Option<WebAddress>,
    pub keys_file: Option<PathBuf>,
    pub name_claim: Option<String>,
    pub groups_claim: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WebhookSettings {
    pub url: WebAddress,
    pub secret_file: Option<PathBuf>,
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct WebAddress(pub Url);

impl TryFrom<String> for WebAddress {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let url = Url::parse(&text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(Self).ok_or("this must be an address that starts with https:// or http://")
    }
}

impl WebAddress {
    /// Whether others on the network could read or change what goes there.
    pub fn is_exposed(&self) -> bool {
        let host = self.0.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let is_local =
            host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
        self.0.scheme() == "http" && !is_local
    }
}

fn one_or_many<'de, D: Deserializer<'de>, T: From<String>>(reader: D) -> Result<Vec<T>, D::Error> {
    let texts = match toml::Value::deserialize(reader)? {
        toml::Value::Array(items) => items,
        one => vec![one],
    };
    let text = |item: &toml::Value| item.as_str().map(|text| text.to_owned().into());
    texts
        .iter()
        .map(text)
        .collect::<Option<_>>()
        .ok_or_else(|| D::Error::custom("give text, or a list of texts"))
}

impl Config {
    /// Reads `text`, which is the file at `path`. `tenant` is that of a grant which names none.
    pub fn parse(path: &Path, text: &str, tenant: &str) -> Result<Self, Error> {
        let text = text.trim_start_matches('\u{feff}');
        // The parser's own report quotes the line, which may hold a webhook's secret address.
        let mut config: Self = toml::from_str(text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            Error(format!(
                "{}, line {}: {}",
                path.display(),
                before.matches('\n').count() + 1,
                error.message()
            ))
        })?;
        for grant in config.principals.iter_mut().chain(&mut config.groups) {
            grant.tenant.get_or_insert_with(|| tenant.to_owned());
            grant.token_sha256.iter_mut().for_each(|hash| hash.make_ascii_lowercase());
        }
        config.check().map_err(|problem| Error(format!("{}: {problem}", path.display())))?;
        for grant in config.principals.iter().chain(&config.groups) {
            config.tenants.entry(grant.tenant().to_owned()).or_default();
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        let workspaces = config.tenants.values_mut().filter_map(|tenant| tenant.workspace.as_mut());
        workspaces.for_each(|workspace| *workspace = folder.join(&workspace));
        config.files_mut().for_each(|file| *file = folder.join(&file));
        Ok(config)
    }

    /// The grants under which scripts run.
    pub fn agents(&self) -> impl Iterator<Item = &Grant> {
        self.principals.iter().chain(&self.groups).filter(|grant| grant.roles.contains(&Role::Agent))
    }

    /// Every file that the settings name. No script may read or change one.
    pub fn files_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        fn secret(webhook: &mut Option<WebhookSettings>) -> Option<&mut PathBuf> {
            webhook.as_mut()?.secret_file.as_mut()
        }
        let policies = self.principals.iter_mut().chain(&mut self.groups).flat_map(|grant| &mut grant.policy);
        let of_tenants = self
            .tenants
            .values_mut()
            .flat_map(|tenant| tenant.mcp_config.iter_mut().chain(secret(&mut tenant.webhook)));
        let keys = self.jwt.iter_mut().filter_map(|jwt| jwt.keys_file.as_mut());
        policies.chain(of_tenants).chain(keys).chain(secret(&mut self.webhook))
    }

    fn check(&self) -> Result<(), String> {
        if self.version != 1 {
            return Err(format!("this release reads `version = 1`, and the file has {}", self.version));
        }
        if self.url.as_ref().is_some_and(|url| url.0.as_str() != url.0.origin().ascii_serialization() + "/") {
            return Err(
                "`url` must be a scheme and a host with nothing after, such as https://tidegate.acme.example"
                    .into(),
            );
        }
        self.check_jwt()?;
        let (mut hashes, mut names) = (BTreeSet::new(), BTreeSet::new());
        let each = |kind, grants| std::iter::repeat(kind).zip(grants);
        for (kind, grant) in each("principal", &self.principals).chain(each("group", &self.groups)) {
            let is_new = names.insert((kind, grant.name.to_lowercase()));
            let checked = match kind {
                _ if !is_new => Err("it is listed twice".into()),
                "principal" => self.check_principal(grant, &mut hashes),
                _ if grant.token_sha256.is_empty() && grant.owner.is_none() => Ok(()),
                _ => Err("`token_sha256` and `owner` are for a [[principal]]".into()),
            };
            checked
                .and_then(|()| check_roles(grant))
                .map_err(|problem| format!("{kind} {:?}: {problem}", grant.name))?;
        }
        if names.is_empty() {
            return Err(
                "nobody could use the service: add a [[principal]], with a hash from `tidegate serve token`"
                    .into(),
            );
        }
        for (name, tenant) in &self.tenants {
            if !self.principals.iter().chain(&self.groups).any(|grant| grant.tenant() == name) {
                return Err(format!("no principal or group has the tenant {name:?}"));
            }
            if tenant.workspace.is_none() && tenant.workspace_name.is_some() {
                return Err(format!("tenant {name:?} has a `workspace_name` and no `workspace`"));
            }
        }
        // A misspelt tenant would have budgets of its own, and no approver.
        match self
            .agents()
            .find(|agent| !self.tenants.is_empty() && !self.tenants.contains_key(agent.tenant()))
        {
            Some(agent) => Err(format!(
                "{:?} has the tenant {tenant:?}, which is not among those listed: mend the name, or add [tenant.{tenant:?}]",
                agent.name,
                tenant = agent.tenant()
            )),
            None => Ok(()),
        }
    }

    fn check_jwt(&self) -> Result<(), &'static str> {
        match &self.jwt {
            None if self.groups.is_empty() => Ok(()),
            None => Err("a [[group]] needs [jwt], since only a JWT names groups"),
            Some(_) if self.groups.is_empty() => {
                Err("[jwt] needs a [[group]], or no JWT would be granted anything")
            }
            Some(jwt) if jwt.keys_url.is_some() == jwt.keys_file.is_some() => {
                Err("[jwt] needs either `keys_url` or `keys_file`")
            }
            Some(jwt) if jwt.keys_url.as_ref().is_some_and(WebAddress::is_exposed) => {
                Err("`keys_url` must start with https://, or others could supply the keys")
            }
            Some(_) => Ok(()),
        }
    }

    fn check_principal<'a>(&self, grant: &'a Grant, hashes: &mut BTreeSet<&'a str>) -> Result<(), String> {
        check_name(&grant.name)?;
        let is_hash = |hash: &String| hash.len() == 64 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
        if grant.token_sha256.is_empty() || !grant.token_sha256.iter().all(is_hash) {
            return Err(
                "`token_sha256` must be a token's hash, 64 hex digits, as `tidegate serve token` prints"
                    .into(),
            );
        }
        if !grant.token_sha256.iter().all(|hash| hashes.insert(hash)) {
            return Err("its token is listed twice; each principal needs its own".into());
        }
        let Some(owner) = &grant.owner else { return Ok(()) };
        // A misspelt owner could approve their agent's runs. One who signs in with a JWT can't be looked up.
        match self.principals.iter().find(|other| other.name.to_lowercase() == owner.to_lowercase()) {
            None if self.jwt.is_none() => Err(format!("its owner {owner:?} is not a principal")),
            Some(other) if other.owner.is_some() => {
                Err(format!("its owner {owner:?} has an owner; name the person"))
            }
            _ => Ok(()),
        }
    }
}

fn check_roles(grant: &Grant) -> Result<(), String> {
    if grant.roles.is_empty() {
        return Err("give it at least one of the roles agent, approver, auditor and monitor".into());
    }
    let is_for_scripts = !grant.policy.is_empty() || !grant.author.is_empty();
    if is_for_scripts && !grant.roles.contains(&Role::Agent) {
        return Err("`policy` and `author` apply only with the role agent".into());
    }
    Ok(())
}
