//! Keyed digests: of records, of requests, and of secrets that are not stored.
//!
//! A signature can be made again under a new key. A digest of a request or a secret can't, since what it
//! stands for is not stored. So a run goes on using the key that it began with for its digests.

use std::io;
use std::sync::{Arc, Mutex};

use hmac::{Hmac, KeyInit, Mac};
use serde::Serialize;
use sha2::{Digest, Sha256};
use tidegate_capability::hex;

use crate::store::run_key::RunKey;
use crate::threads::lock;

/// One key.
#[derive(Clone)]
pub(crate) struct Secret(Arc<Material>);

struct Material {
    #[cfg_attr(not(feature = "postgres"), expect(dead_code, reason = "only a database changes its key"))]
    hash: [u8; 32],
    mac: Hmac<Sha256>,
    id: String,
}

impl Secret {
    pub(crate) fn new(secret: &[u8]) -> Self {
        Self::from_hash(Sha256::digest(secret).into())
    }

    fn from_hash(hash: [u8; 32]) -> Self {
        // HMAC pads a short key with zeros, so this is the standard construction on the key's hash.
        let mut block = hmac::digest::Key::<Hmac<Sha256>>::default();
        block[..32].copy_from_slice(&hash);
        let mut material = Material { hash, mac: Hmac::new(&block), id: String::new() };
        material.id = hex(&material.start(&["id"]).finalize().into_bytes()[..8]);
        Self(Arc::new(material))
    }

    /// A name for it that can be stored and shown.
    pub(crate) fn id(&self) -> &str {
        &self.0.id
    }

    /// The digest of `parts`. Each is preceded by its length, so no two lists run together.
    pub(crate) fn sign(&self, parts: &[&str]) -> String {
        hex(&self.0.start(parts).finalize().into_bytes())
    }

    /// The digest of `parts` and a value, which is hashed as it is written and never held as text.
    pub(crate) fn sign_value(&self, parts: &[&str], value: &impl Serialize) -> String {
        let mut sink = Sink(self.0.start(parts));
        // Text with many escapes arrives a few bytes at a time.
        let buffered = io::BufWriter::with_capacity(1024, &mut sink);
        // The sink takes everything, and the values given here have only string keys.
        let _ = serde_json::to_writer(buffered, value);
        hex(&sink.0.finalize().into_bytes()[..16])
    }

    /// `other`, in a form that only this key can open.
    #[cfg(feature = "postgres")]
    pub(super) fn wrap(&self, other: &Self) -> [u8; 32] {
        self.mask(other.id(), other.0.hash)
    }

    /// The key with this `id`, unless `wrapped` is anything else.
    pub(super) fn open(&self, id: &str, wrapped: [u8; 32]) -> Option<Self> {
        Some(Self::from_hash(self.mask(id, wrapped))).filter(|secret| secret.id() == id)
    }

    /// Each id has a pad of its own, which hides only ever one key.
    fn mask(&self, id: &str, bytes: [u8; 32]) -> [u8; 32] {
        let pad = self.0.start(&["wrap", id]).finalize().into_bytes();
        std::array::from_fn(|index| bytes[index] ^ pad[index])
    }
}

impl Material {
    fn start(&self, parts: &[&str]) -> Hmac<Sha256> {
        let mut mac = self.mac.clone();
        for part in parts {
            mac.update(&(part.len() as u64).to_le_bytes());
            mac.update(part.as_bytes());
        }
        mac
    }
}

/// The key that a runtime's journals are signed with, and those that came before it.
#[derive(Clone)]
pub(crate) struct Key {
    current: Secret,
    /// What these have signed is still believed.
    old: Arc<[Secret]>,
    /// These are kept only for the digests that were made with them, and vouch for nothing.
    retired: Arc<Mutex<Vec<Secret>>>,
}

impl Key {
    pub(crate) fn new(current: Secret, old: &[Secret]) -> Self {
        Self { current, old: old.into(), retired: Arc::default() }
    }

    pub(crate) fn current(&self) -> &Secret {
        &self.current
    }

    /// The keys whose signatures are believed, from the current one on.
    pub(crate) fn believed(&self) -> impl Iterator<Item = &Secret> {
        [&self.current].into_iter().chain(&*self.old)
    }

    pub(crate) fn sign(&self, parts: &[&str]) -> String {
        self.current.sign(parts)
    }

    pub(crate) fn signer(&self, parts: &[&str], signature: &str) -> Option<&Secret> {
        self.believed().find(|secret| secret.sign(parts) == signature)
    }

    pub(crate) fn verifies(&self, parts: &[&str], signature: &str) -> bool {
        self.signer(parts, signature).is_some()
    }

    /// Every key that a stored digest may have been made with.
    pub(crate) fn all(&self) -> Vec<Secret> {
        self.believed().chain(&*lock(&self.retired)).cloned().collect()
    }

    pub(super) fn named(&self, id: &str) -> Option<Secret> {
        self.all().into_iter().find(|secret| secret.id() == id)
    }

    /// The key for a run's digests.
    pub(crate) fn of_run(&self, run: &RunKey) -> Secret {
        run.digest_key.as_deref().and_then(|id| self.named(id)).unwrap_or_else(|| self.current.clone())
    }

    pub(super) fn retire(&self, secret: Secret) {
        if self.named(secret.id()).is_none() {
            lock(&self.retired).push(secret);
        }
    }
}

struct Sink(Hmac<Sha256>);

impl io::Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
