//! Signing what is stored again, with another key.

use super::archive::{first_link, sign_head};
use super::{Archive, Secret, posted_answer, review_record, session_record, split};
use crate::{Error, StoreError};

/// The tables whose entries are `SIGNATURE TEXT`, and the word that starts what is signed. The tenant,
/// the entry's key and the text follow it.
pub(crate) const SIGNED_TABLES: &[(&str, &str)] = &[
    (session_record::TABLE, session_record::PURPOSE),
    (review_record::TABLE, review_record::PURPOSE),
    (posted_answer::TABLE, posted_answer::PURPOSE),
];

impl Archive {
    /// A stored journal as `key` would have signed it, if it passes its checks.
    pub(crate) fn reseal_run(
        &self,
        (tenant, run): (&str, &str),
        (head, lines): &(String, Vec<String>),
        key: &Secret,
    ) -> Result<(String, Vec<String>), Error> {
        let mut head = self.verify(tenant, run, head, lines)?;
        let digests = head.digest_key.take().unwrap_or_else(|| self.key.current().id().to_owned());
        head.digest_key = Some(digests).filter(|id| id != key.id());
        head.last = first_link(key, tenant, run);
        let relink = |line: &String| {
            let record = split(line).1;
            head.last = key.sign(&[&head.last, record]);
            format!("{} {record}", head.last)
        };
        let lines = lines.iter().map(relink).collect();
        Ok((sign_head(key, tenant, run, &head)?, lines))
    }

    /// An entry of one of the [`SIGNED_TABLES`] as `key` would have signed it.
    pub(crate) fn reseal_entry(
        &self,
        [purpose, tenant, name]: [&str; 3],
        line: &str,
        key: &Secret,
    ) -> Result<String, StoreError> {
        let (signature, text) = split(line);
        let parts = [purpose, tenant, name, text];
        match self.key.verifies(&parts, signature) {
            true => Ok(format!("{} {text}", key.sign(&parts))),
            false => Err(StoreError::Damaged(format!(
                "{purpose} {name:?} was edited, or written under another key"
            ))),
        }
    }
}
