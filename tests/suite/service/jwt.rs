//! Tokens from an identity provider, whose keys a server of the test's own gives out.

use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jsonwebtoken::{Algorithm, EncodingKey, Header, encode, get_current_timestamp};
use serde_json::{Value, json};

use super::process::Process;
use super::{assert_says, http, ledger, team, until};

struct Key(&'static str, rcgen::KeyPair);

impl Key {
    fn new(id: &'static str) -> Self {
        Self(id, rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap())
    }

    fn public(&self) -> Value {
        let (x, y) = self.1.public_key_raw()[1..].split_at(32);
        json!({"kty": "EC", "crv": "P-256", "kid": self.0, "x": URL_SAFE_NO_PAD.encode(x), "y": URL_SAFE_NO_PAD.encode(y)})
    }

    fn sign(&self, claims: &Value) -> String {
        let mut header = Header::new(Algorithm::ES256);
        header.kid = Some(self.0.to_owned());
        encode(&header, claims, &EncodingKey::from_ec_der(&self.1.serialize_der())).unwrap()
    }
}

fn claims(name: &str, groups: &[&str]) -> Value {
    let expires = get_current_timestamp() + 3600;
    json!({"iss": "https://id.acme.example", "aud": "tidegate", "exp": expires, "email": name, "realm": {"groups": groups}})
}

fn settings(keys: &str) -> String {
    format!(
        "[jwt]\nissuer = 'https://id.acme.example'\naudience = 'tidegate'\nname_claim = 'email'\ngroups_claim = 'realm.groups'\n{keys}\n\
         [[group]]\nname = 'leads'\ntenant = 'north'\nroles = ['approver']\n\
         [[group]]\nname = 'staff'\ntenant = 'north'\nroles = ['agent']\n\
         [[group]]\nname = 'far'\ntenant = 'south'\nroles = ['auditor']\n"
    )
}

#[test]
fn a_jwt_is_believed_only_if_all_of_it_holds() {
    let key = Key::new("one");
    let shared_secret = json!({"kty": "oct", "kid": "shared", "k": URL_SAFE_NO_PAD.encode([7; 32])});
    let ws = team(&settings("keys_file = 'keys.json'")).state();
    ws.write("../keys.json", json!({"keys": [{"kty": "new"}, shared_secret, key.public()]}).to_string());
    let service = Process::start(&ws);
    let good = claims("eve@acme.example", &["far", "staff", "leads"]);
    let me = service.get(&key.sign(&good), "/api/me").json();
    assert_eq!(me, json!({"name": "eve@acme.example", "tenant": "north", "roles": ["agent", "approver"]}));

    let now = get_current_timestamp();
    let changes = [
        ("exp", json!(now - 600), "expired"),
        ("exp", Value::Null, "exp"),
        ("nbf", json!(now + 600), "not valid yet"),
        ("iss", json!("https://other.example"), "another issuer"),
        ("iss", Value::Null, "iss"),
        ("aud", json!(["mail"]), "another audience"),
        ("aud", Value::Null, "aud"),
        ("email", Value::Null, "no `email`"),
        ("email", json!("a\nb"), "control characters"),
        ("email_verified", json!(false), "not verified"),
    ];
    for (name, value, why) in changes {
        let mut changed = good.clone();
        changed[name] = value;
        changed.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        assert_says(&service.get(&key.sign(&changed), "/api/me").is(401).body, why);
    }
    let part = |value: &Value| URL_SAFE_NO_PAD.encode(value.to_string());
    let with_secret = |secret: &[u8]| {
        encode(&Header::new(Algorithm::HS256), &good, &EncodingKey::from_secret(secret).unwrap()).unwrap()
    };
    let unsigned = format!("{}.{}.", part(&json!({"alg": "none"})), part(&good));
    for token in
        [Key::new("one").sign(&good), with_secret(key.1.public_key_raw()), with_secret(&[7; 32]), unsigned]
    {
        service.get(&token, "/api/me").is(401);
    }
    service.get(&key.sign(&claims("guest@acme.example", &["guests"])), "/api/me").is(403);

    let (eve, fay) = (key.sign(&good), key.sign(&claims("fay@acme.example", &["leads"])));
    let run = service.ask(&eve, "tools.desk.ship(id='a')\nprint('sent')");
    service.answer(&key.sign(&claims("EVE@acme.example", &["leads"])), &run, "approve").is(403);
    service.answer(&fay, &run, "approve").is(202);
    assert_eq!(
        (service.result(&eve, &run), ledger(&ws, "north")),
        ("sent\n".to_owned(), vec!["ship a".to_owned()])
    );

    let cookie = super::pages::sign_in(&service, &fay);
    assert_says(&super::pages::visit(&service, &cookie, "/").is(200).body, "fay@acme.example");
    // A name with a slash can't reach into another principal's sessions.
    service.call(super::process::script(&eve, "x = 1").with("tidegate-session", "chat"));
    assert_says(&service.run(&key.sign(&claims("eve@acme.example/chat", &["staff"])), "x"), "NameError");
}

#[test]
fn the_providers_keys_are_fetched_again_when_it_changes_them() {
    let (old, new) = (Key::new("old"), Key::new("new"));
    let published = Arc::new(Mutex::new(old.public()));
    let current = Arc::clone(&published);
    let port = http::listen(move |_| (200, json!({"keys": [*current.lock().unwrap()]}).to_string()));
    let ws = team(&settings(&format!("keys_url = 'http://127.0.0.1:{port}/keys'"))).state();
    let service = Process::start(&ws);
    let status =
        |key: &Key| service.get(&key.sign(&claims("eve@acme.example", &["leads"])), "/api/me").status();
    assert_eq!((status(&old), status(&new)), (200, 401));
    *published.lock().unwrap() = new.public();
    until("the new key to be accepted", || (status(&new) == 200).then_some(()));
    assert_eq!(status(&old), 401);
}
