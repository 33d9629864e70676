//! Tokens from the team's identity provider.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header, Validation};
use serde_json::Value;
use tidegate::internal::{lock, root_cause};

use super::check_name;
use crate::service::config::JwtSettings;
use crate::service::read_file;
use crate::service::reply::Refusal;

/// How long a key that the provider has withdrawn may still be accepted.
const KEYS_LAST: Duration = Duration::from_secs(300);
/// Anybody can name an unknown key, and must not be able to flood the provider that way.
const BETWEEN_FETCHES: Duration = Duration::from_secs(2);
const LARGEST_KEY_SET: usize = 1 << 20;

pub(super) struct Claims {
    pub name: String,
    pub groups: Vec<String>,
    pub expires_ms: u64,
}

struct Key {
    id: Option<String>,
    key: DecodingKey,
}

impl Key {
    fn fits(&self, header: &Header) -> bool {
        self.key.family() == header.alg.family() && (header.kid.is_none() || header.kid == self.id)
    }
}

pub(super) struct Verifier {
    settings: JwtSettings,
    /// With when they were last asked for.
    keys: Mutex<(Arc<[Key]>, Instant)>,
    fetching: tokio::sync::Mutex<()>,
    warn: fn(&str),
}

impl Verifier {
    /// A provider that is down doesn't keep the service from starting. A file that is wrong does.
    pub async fn new(settings: JwtSettings, warn: fn(&str)) -> Result<Self, String> {
        let keys = match fetch(&settings).await {
            Err(problem) if settings.keys_url.is_some() => {
                warn(&problem);
                Arc::default()
            }
            keys => keys?,
        };
        Ok(Self { settings, keys: Mutex::new((keys, Instant::now())), fetching: Default::default(), warn })
    }

    pub async fn verify(&self, token: &str) -> Result<Claims, Refusal> {
        let refused = |why: &str| Refusal::unknown(format!("the JWT is refused: {why}"));
        let header =
            jsonwebtoken::decode_header(token).map_err(|_| refused("it is malformed, or not signed"))?;
        let mut rules = Validation::new(header.alg);
        rules.set_issuer(&[&self.settings.issuer]);
        rules.set_audience(&[&self.settings.audience]);
        rules.set_required_spec_claims(&["exp", "iss", "aud"]);
        rules.validate_nbf = true;
        let mut why = "none of the provider's keys signed it".to_owned();
        for key in self.keys_for(&header).await.iter().filter(|key| key.fits(&header)) {
            why = match jsonwebtoken::decode::<Value>(token, &key.key, &rules) {
                Ok(decoded) => return self.read(&decoded.claims).map_err(|why| refused(&why)),
                Err(error) => match error.kind() {
                    ErrorKind::ExpiredSignature => "it has expired".into(),
                    ErrorKind::ImmatureSignature => "it is not valid yet".into(),
                    ErrorKind::InvalidIssuer => "it is from another issuer".into(),
                    ErrorKind::InvalidAudience => "it is for another audience".into(),
                    ErrorKind::MissingRequiredClaim(claim) => format!("it has no `{claim}`"),
                    _ => why,
                },
            };
        }
        Err(refused(&why))
    }

    fn read(&self, claims: &Value) -> Result<Claims, String> {
        // A claim's own name may hold dots, as a URL does. Otherwise they lead into objects.
        let claim = |name: &str| {
            claims.get(name).unwrap_or_else(|| name.split('.').fold(claims, |inner, part| &inner[part]))
        };
        let name_claim = self.settings.name_claim.as_deref().unwrap_or("sub");
        let name = claim(name_claim).as_str().ok_or_else(|| format!("it has no `{name_claim}`"))?;
        check_name(name)?;
        // Whoever could enter another's address at the provider would get their sessions, and approve as them.
        if name_claim == "email" && (claims["email_verified"] == false || claims["email_verified"] == "false")
        {
            return Err("its mail address is not verified".into());
        }
        let groups = claim(self.settings.groups_claim.as_deref().unwrap_or("groups"));
        let groups = groups.as_array().map_or(std::slice::from_ref(groups), Vec::as_slice);
        Ok(Claims {
            name: name.to_owned(),
            groups: groups.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            expires_ms: (claims["exp"].as_f64().unwrap_or_default() * 1000.0) as u64,
        })
    }

    /// If they can't be fetched again, the last ones stay.
    async fn keys_for(&self, header: &Header) -> Arc<[Key]> {
        let are_due = || {
            let (keys, asked) = &*lock(&self.keys);
            asked.elapsed()
                >= if keys.iter().any(|key| key.fits(header)) { KEYS_LAST } else { BETWEEN_FETCHES }
        };
        if are_due() {
            let _turn = self.fetching.lock().await;
            if are_due() {
                let fetched = fetch(&self.settings).await.inspect_err(|problem| (self.warn)(problem));
                let kept = &mut *lock(&self.keys);
                *kept = (fetched.unwrap_or_else(|_| Arc::clone(&kept.0)), Instant::now());
            }
        }
        Arc::clone(&lock(&self.keys).0)
    }
}

async fn fetch(settings: &JwtSettings) -> Result<Arc<[Key]>, String> {
    let text = async {
        let Some(url) = &settings.keys_url else {
            return read_file(&settings.keys_file.clone().unwrap_or_default()).map(String::into_bytes);
        };
        let asking = crate::http::client()?.get(url.0.clone()).timeout(Duration::from_secs(5));
        match asking.send().await.map_err(|error| root_cause(&error))? {
            response if response.status().is_success() => crate::http::body(response, LARGEST_KEY_SET).await,
            response => Err(format!("it answered {}", response.status())),
        }
    };
    text.await
        .and_then(|text| parse(&text))
        .map_err(|why| format!("the identity provider's keys can't be had: {why}"))
}

/// Keys of other kinds are passed over. A shared secret is one: whoever could check a token could make one.
fn parse(text: &[u8]) -> Result<Arc<[Key]>, String> {
    let set: Value = serde_json::from_slice(text).map_err(|error| format!("they are not JSON: {error}"))?;
    let read = |key: &Value| {
        let jwk: Jwk = serde_json::from_value(key.clone()).ok()?;
        let key = DecodingKey::from_jwk(&jwk).ok().filter(|key| key.family() != AlgorithmFamily::Hmac)?;
        let signs = jwk.common.public_key_use.is_none_or(|purpose| purpose == PublicKeyUse::Signature);
        signs.then_some(Key { id: jwk.common.key_id, key })
    };
    let keys: Arc<[_]> = set["keys"].as_array().into_iter().flatten().filter_map(read).collect();
    if keys.is_empty() { Err("there is no public signing key under \"keys\"".into()) } else { Ok(keys) }
}
