//! Keyed digests: of records, of requests, and of secrets that are not stored.

use std::io;

use hmac::{Hmac, KeyInit, Mac};
use serde::Serialize;
use sha2::{Digest, Sha256};
use tidegate_capability::hex;

/// The key that a runtime's journals are signed with.
#[derive(Clone)]
pub(crate) struct Key(Hmac<Sha256>);

impl Key {
    pub(crate) fn new(secret: &[u8]) -> Self {
        // HMAC pads a short key with zeros, so this is the standard construction on the key's hash.
        let mut block = hmac::digest::Key::<Hmac<Sha256>>::default();
        block[..32].copy_from_slice(&Sha256::digest(secret));
        Self(Hmac::new(&block))
    }

    /// The digest of `parts`. Each is preceded by its length, so no two lists run together.
    pub(crate) fn sign(&self, parts: &[&str]) -> String {
        hex(&self.start(parts).finalize().into_bytes())
    }

    /// The digest of `parts` and a value, which is hashed as it is written and never held as text.
    pub(crate) fn sign_value(&self, parts: &[&str], value: &impl Serialize) -> String {
        let mut sink = Sink(self.start(parts));
        // Text with many escapes arrives a few bytes at a time.
        let buffered = io::BufWriter::with_capacity(1024, &mut sink);
        // The sink takes everything, and the values given here have only string keys.
        let _ = serde_json::to_writer(buffered, value);
        hex(&sink.0.finalize().into_bytes()[..16])
    }

    fn start(&self, parts: &[&str]) -> Hmac<Sha256> {
        let mut mac = self.0.clone();
        for part in parts {
            mac.update(&(part.len() as u64).to_le_bytes());
            mac.update(part.as_bytes());
        }
        mac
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
