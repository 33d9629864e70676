//! The settings that a policy's files have stated so far. No file may loosen what another states.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::node::Node;
use crate::policy::PolicyError;

/// `[fs] writes`, from the most lenient to the strictest.
const WRITES: [&str; 3] = ["direct", "staged", "reviewed"];

#[derive(Default)]
pub(super) struct Stated {
    /// The name of the file that is being read.
    pub file: String,
    /// The first file to state each key of each section.
    by: BTreeMap<(String, String), String>,
    sections: BTreeMap<String, Table>,
}

impl Stated {
    /// Notes a setting, and gives the earlier file that states it too.
    pub fn earlier(&mut self, section: Node<'_>, setting: Node<'_>) -> Option<String> {
        let key = (section.key.to_owned(), setting.key.to_owned());
        let earlier = self.by.get(&key).cloned();
        self.by.entry(key).or_insert_with(|| self.file.clone());
        earlier
    }

    /// One of the boundary's sections, as all the files so far have it.
    pub fn merged<T: DeserializeOwned>(&mut self, section: Node<'_>) -> Result<T, PolicyError> {
        // By itself first, so that a fault is shown at its own line.
        section.deserialize::<T>()?;
        let mut all = self.sections.remove(section.key).unwrap_or_default();
        for setting in section.table()? {
            let (ours, earlier) = (setting.deserialize::<Value>()?, self.earlier(section, setting));
            let value = match all.remove(setting.key) {
                Some(theirs) => reconcile(section.key, setting.key, theirs, ours).ok_or_else(|| {
                    let (key, earlier) = (setting.key, earlier.unwrap_or_default());
                    let message = format!("{earlier} gives `{key}` in [{}] another value", section.key);
                    setting.key_error(message).with_help("state it in one file, or the same in both")
                })?,
                None => ours,
            };
            all.insert(setting.key.to_owned(), value);
        }
        self.sections.insert(section.key.to_owned(), all.clone());
        all.try_into().map_err(|error: toml::de::Error| section.error(error.message()))
    }
}

fn reconcile(section: &str, key: &str, theirs: Value, ours: Value) -> Option<Value> {
    match (section, key, theirs, ours) {
        (_, _, theirs, ours) if theirs == ours => Some(ours),
        ("floor", "protect", Value::Array(theirs), Value::Array(ours)) => {
            Some([theirs, ours].concat().into())
        }
        ("fs", "writes", theirs, ours) => [theirs, ours]
            .into_iter()
            .max_by_key(|mode| WRITES.iter().position(|own| mode.as_str() == Some(own))),
        _ => None,
    }
}
