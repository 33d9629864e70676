//! The policy file: reading it, deciding by it, and finding fault with it.

mod decide;

mod error;

mod file;
mod index;
mod lint;
mod pattern;
mod preview;
mod remedy;
mod rule;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use error::PolicyError;

pub(crate) use decide::granted_by_default;
pub(crate) use file::capability_named;
pub use lint::Finding;
pub use remedy::Remedy;
pub(crate) use remedy::pattern_for;
pub(crate) use rule::{Rule, Table};
use sha2::{Digest, Sha256};
use tidegate_capability::{Capability, Guard, Limits, SECRET, UNTRUSTED, hex};

use self::index::Index;
use crate::settings::BoundarySettings;

/// A policy written in TOML: its rules, sources, guard, limits and boundary. Cloning is cheap.
///
/// The default grants only the clock and entropy.
///
/// ```
/// let policy = tidegate::Policy::from_toml(
///     r#"
///     version = 1
///
///     [[allow]]
///     capability = "fs.read"
///     target = "docs/**"
///     "#,
/// )?
/// .allow("fs.write=out/**")?;
/// # Ok::<(), tidegate::PolicyError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Policy(Arc<Parts>);

#[derive(Clone, Debug, Default)]
struct Parts {
    rules: Vec<Rule>,
    indexes: [Index; Capability::ALL.len()],
    /// The host's own labels.
    labels: Vec<String>,
    guard: Guard,
    limits: Limits,
    boundary: BoundarySettings,
    /// Whether the text has any of the boundary's sections.
    sets_boundary: bool,
    path: Option<PathBuf>,
    /// The file's text and then each added grant, for the digest.
    written: Vec<String>,
}

impl Parts {
    fn add(&mut self, rule: Rule) {
        self.indexes[rule.capability as usize].insert(self.rules.len() as u32, &rule);
        self.rules.push(rule);
    }

    fn known_labels(&self) -> Vec<&str> {
        [UNTRUSTED, SECRET].into_iter().chain(self.labels.iter().map(String::as_str)).collect()
    }
}

impl Policy {
    /// Reads a policy from its text.
    pub fn from_toml(text: &str) -> Result<Self, PolicyError> {
        file::parse(text).map(|parts| Self(Arc::new(parts)))
    }

    /// Reads a policy from a file, which the floor then keeps scripts from writing.
    /// A mount's relative `path` starts at the file's folder.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, PolicyError> {
        let path = path.as_ref();
        file::load(path).map(|parts| Self(Arc::new(parts))).map_err(|error| error.in_file(path))
    }

    /// Adds an allow rule, written `CAPABILITY` or `CAPABILITY=TARGET`. A deny or an ask still beats it.
    pub fn allow(mut self, grant: &str) -> Result<Self, PolicyError> {
        let parts = Arc::make_mut(&mut self.0);
        let rule = file::grant(grant, parts)?;
        parts.add(rule);
        parts.written.push(grant.to_owned());
        Ok(self)
    }

    /// The `[limits]`, with the defaults where it is silent.
    pub fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// Fails, with a suggestion, unless `label` is built in or this policy introduces it.
    #[doc(hidden)]
    pub fn check_label(&self, label: &str) -> Result<(), PolicyError> {
        let known = self.0.known_labels();
        match known.contains(&label) {
            true => Ok(()),
            false => Err(PolicyError::new(format!("unknown label `{label}`")).suggesting(label, &known)),
        }
    }

    /// A SHA-256 of the text and the added rules, in hexadecimal. Journals record it.
    pub fn digest(&self) -> String {
        let mut hash = Sha256::new();
        for text in &self.0.written {
            hash.update((text.len() as u64).to_le_bytes());
            hash.update(text);
        }
        hex(&hash.finalize())
    }

    /// Fails if `label` is unknown, and one slip away from a known one. A host may use any other.
    pub(crate) fn check_spelling(&self, label: &str) -> Result<(), String> {
        let known = self.0.known_labels();
        match known.iter().find(|meant| is_slip(label, meant)).filter(|_| !known.contains(&label)) {
            Some(meant) => Err(format!("unknown label `{label}`: did you mean `{meant}`?")),
            None => Ok(()),
        }
    }

    pub(crate) fn sets_boundary(&self) -> bool {
        self.0.sets_boundary
    }

    pub(crate) fn boundary(&self) -> &BoundarySettings {
        &self.0.boundary
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }
}

fn is_slip(label: &str, meant: &str) -> bool {
    strsim::osa_distance(&label.to_lowercase(), &meant.to_lowercase()) <= 1
}

/// The rules, one a line, for a person.
impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for rule in Capability::ALL.iter().flat_map(|capability| self.rules_of(*capability)) {
            writeln!(f, "{:6} {:12} {}{}", rule.table.name(), rule.capability, rule.scope(), rule.remarks())?;
        }
        f.write_str("The clock and entropy are granted unless a rule says otherwise. All else is denied.")
    }
}
