//! `${...}` in the strings of an entry.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

pub(super) struct Variables {
    /// Those that editors define, and `input:ID` for each input that has a default.
    known: BTreeMap<String, String>,
}

impl Variables {
    pub fn new(workspace: &Path, inputs: [&Value; 2]) -> Self {
        let name = Path::new(workspace.file_name().unwrap_or_default());
        let home = std::env::home_dir();
        let paths = [
            ("workspaceFolder", workspace),
            ("workspaceFolderBasename", name),
            ("pathSeparator", Path::new("/")),
            ("/", Path::new("/")),
        ];
        let paths = paths.into_iter().chain(home.as_deref().map(|home| ("userHome", home)));
        let defaults = inputs.into_iter().filter_map(Value::as_array).flatten().filter_map(|input| {
            Some((format!("input:{}", input["id"].as_str()?), input["default"].as_str()?.to_owned()))
        });
        let paths = paths.map(|(name, path)| (name.to_owned(), path.to_string_lossy().into_owned()));
        Self { known: paths.chain(defaults).collect() }
    }

    /// `value` with each reference in its strings replaced.
    pub fn expanded(&self, value: Value, notes: &mut Vec<String>) -> Result<Value, String> {
        Ok(match value {
            Value::String(text) => Value::String(self.expand(&text, notes)?),
            Value::Array(items) => {
                items.into_iter().map(|item| self.expanded(item, notes)).collect::<Result<_, _>>()?
            }
            Value::Object(fields) => fields
                .into_iter()
                .map(|(key, value)| Ok((key, self.expanded(value, notes)?)))
                .collect::<Result<_, String>>()?,
            other => other,
        })
    }

    pub fn expand(&self, mut text: &str, notes: &mut Vec<String>) -> Result<String, String> {
        let mut result = String::new();
        while let Some((before, rest)) = text.split_once("${")
            && let Some((reference, after)) = rest.split_once('}')
        {
            result += before;
            result += &self.value_of(reference, notes)?;
            text = after;
        }
        Ok(result + text)
    }

    fn value_of(&self, reference: &str, notes: &mut Vec<String>) -> Result<String, String> {
        let variable = |name: &str| std::env::var(name).ok();
        let known = self.known.get(reference).cloned();
        if let Some((name, default)) = reference.split_once(":-") {
            let value = variable(name.trim_start_matches("env:")).filter(|value| !value.is_empty());
            Ok(value.unwrap_or_else(|| default.to_owned()))
        } else if let Some(name) = reference.strip_prefix("env:") {
            // The editors that write this form start the server all the same.
            Ok(variable(name).unwrap_or_else(|| {
                notes.push(format!("the variable {name:?} is not set, and is taken as empty"));
                String::new()
            }))
        } else if let Some(id) = reference.strip_prefix("input:") {
            let id = id.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let name = format!("TIDEGATE_INPUT_{id}");
            variable(&name)
                .or(known)
                .ok_or_else(|| format!("nobody can be asked for ${{{reference}}}; set {name}"))
        } else {
            known
                .or_else(|| variable(reference))
                .ok_or_else(|| format!("the variable {reference:?} is not set"))
        }
    }
}
