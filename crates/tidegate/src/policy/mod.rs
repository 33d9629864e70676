//! The policy file: reading it, deciding by it, and finding fault with it.

mod comparison;
mod decide;

mod error;

mod file;
mod foresight;
mod index;
mod lint;
mod pattern;
mod preview;
mod remedy;
mod rule;
pub(crate) mod sets;
mod text;
mod unmatched;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use error::PolicyError;

pub(crate) use decide::granted_by_default;
pub(crate) use file::capability_named;
pub use lint::Finding;
pub(crate) use pattern::KEYWORDS;
pub use remedy::Remedy;
pub(crate) use remedy::WITH_TERMS;
pub(crate) use remedy::pattern_for;
pub(crate) use rule::{Rule, Table};
pub(crate) use text::{FileText, PolicyText};
use tidegate_capability::{
    Budget, BudgetPeriod, Capability, Data, Guard, Limits, RunContext, SECRET, UNTRUSTED,
};
pub(crate) use unmatched::Offered;

use self::file::Document;
use self::index::Index;
use self::pattern::{NamedSet, Side};
use crate::boundary::settings::BoundarySettings;
use crate::threads::pace::Pace;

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
    sets: BTreeMap<String, Arc<NamedSet>>,
    guard: Guard,
    untrusted: crate::UntrustedText,
    limits: Limits,
    boundary: BoundarySettings,
    /// Whether the text has any of the boundary's sections.
    sets_boundary: bool,
    paths: Vec<PathBuf>,
    text: PolicyText,
}

impl Parts {
    fn add(&mut self, rule: Rule) {
        self.indexes[rule.capability as usize].insert(self.rules.len() as u32, &rule);
        self.rules.push(rule);
    }

    fn set_mut(&mut self, name: &str) -> &mut NamedSet {
        let new = || Arc::new(NamedSet { name: name.to_owned(), ..NamedSet::default() });
        Arc::make_mut(self.sets.entry(name.to_owned()).or_insert_with(new))
    }

    fn known_labels(&self) -> Vec<&str> {
        [UNTRUSTED, SECRET].into_iter().chain(self.labels.iter().map(String::as_str)).collect()
    }
}

impl Policy {
    /// Which of the labels that its file rules wait for have been `seen`. Nothing else changes their verdict on a
    /// path, unless one looks at arguments, and then there is no answer.
    pub(crate) fn state_of_file_rules(&self, seen: impl Fn(&str) -> bool) -> Option<Vec<&str>> {
        let on_files = |rule: &&Rule| matches!(rule.capability, Capability::FsRead | Capability::FsWrite);
        let mut clauses = self.0.rules.iter().filter(on_files).map(|rule| &rule.clauses);
        let awaited = clauses.clone().flat_map(|clauses| &clauses.after).map(String::as_str);
        clauses.all(|clauses| clauses.args.is_empty()).then(|| awaited.filter(|label| seen(label)).collect())
    }

    /// Reads a policy from its text.
    pub fn from_toml(text: &str) -> Result<Self, PolicyError> {
        file::read(&[Document::of_text(None, text)?]).map(|parts| Self(Arc::new(parts)))
    }

    /// Reads a policy from a file, which the floor then keeps scripts from writing.
    /// A mount's relative `path` starts at the file's folder.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, PolicyError> {
        Self::from_files([path])
    }

    /// Reads several files as one policy, in which each rule's name has its file.
    ///
    /// Their order never matters. A deny beats an ask, and an ask an allow, whichever files they are in, so any
    /// file can grant what none forbids. A setting that one file states, no other can loosen: the
    /// stricter value holds, or where neither is stricter, it is an error.
    pub fn from_files(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, PolicyError> {
        let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        if paths.is_empty() {
            return Ok(Self::default());
        }
        file::read(&Document::of_files(&paths)?).map(|parts| Self(Arc::new(parts)))
    }

    /// Adds an allow rule, written `CAPABILITY` or `CAPABILITY=TARGET`. A deny or an ask still beats it.
    pub fn allow(mut self, grant: &str) -> Result<Self, PolicyError> {
        let parts = Arc::make_mut(&mut self.0);
        let rule = file::grant(grant, parts)?;
        parts.add(rule);
        parts.text.grants.push(grant.to_owned());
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
        self.0.text.digest()
    }

    /// Fails if `label` is unknown, and one slip away from a known one. A host may use any other.
    pub(crate) fn check_spelling(&self, label: &str) -> Result<(), String> {
        let known = self.0.known_labels();
        match known.iter().find(|meant| is_slip(label, meant)).filter(|_| !known.contains(&label)) {
            Some(meant) => Err(format!("unknown label `{label}`: did you mean `{meant}`?")),
            None => Ok(()),
        }
    }

    pub(crate) fn has_set(&self, name: &str) -> bool {
        name == sets::USER || self.0.sets.contains_key(name)
    }

    /// Whether an allow's `in` would find `value` in the set.
    pub(crate) fn is_in_set(&self, name: &str, value: &Data, run: &dyn RunContext) -> bool {
        let pace = Pace::new(Some(run));
        match self.0.sets.get(name) {
            Some(set) => set.test(value, Side::Grants, &pace) == Some(true) && !pace.is_late(),
            None => run.was_added(name, value, false),
        }
    }

    /// Each set that a rule names, with what is in it, in words.
    pub(crate) fn describe_sets(&self) -> Vec<(&str, String)> {
        let describe = |set: &NamedSet| {
            let mut parts: Vec<String> = set.patterns.iter().map(ToString::to_string).collect();
            if set.name == sets::USER {
                parts.push(
                    "the addresses, URLs, hosts, file names, quoted phrases and long ids that the user wrote"
                        .into(),
                );
            }
            for source in self.0.rules.iter().filter(|rule| rule.clauses.adds_to.as_ref() == Some(&set.name))
            {
                let fields = source.clauses.fields.join(", ");
                let what = if fields.is_empty() {
                    "the results".to_owned()
                } else {
                    format!("{fields} in the results")
                };
                parts.push(format!("{what} of {}, once it has been called", source.scope()));
            }
            if parts.is_empty() { "what the host adds".to_owned() } else { parts.join(", ") }
        };
        let named = self.0.sets.values().filter(|set| self.names_set(&set.name));
        named.map(|set| (set.name.as_str(), describe(set))).collect()
    }

    fn names_set(&self, name: &str) -> bool {
        let mut conditions = self.0.rules.iter().flat_map(|rule| &rule.clauses.args);
        conditions.any(|pattern| pattern.sets().any(|set| set.name == name))
    }

    /// A warning for each budget that, with no store, would start anew with every process.
    pub(crate) fn budgets_that_need_a_store(&self) -> Vec<String> {
        let budgets = self.0.rules.iter().flat_map(|rule| &rule.clauses.budget);
        let mut names: Vec<_> =
            budgets.filter(|budget| budget.period() == BudgetPeriod::Day).map(Budget::name).collect();
        names.dedup();
        let warn = |name| {
            format!("the budget {name:?} is by the day, but with no state it starts anew with each process")
        };
        names.into_iter().map(warn).collect()
    }

    pub(crate) fn untrusted(&self) -> crate::UntrustedText {
        self.0.untrusted
    }

    /// Whether a secret could be let into some request, by a rule or by a person.
    pub(crate) fn accepts_secrets(&self) -> bool {
        self.0.guard.secrets != tidegate_capability::GuardMode::Deny
            || self.0.rules.iter().any(|rule| !rule.clauses.accepts_secret.is_empty())
    }

    pub(crate) fn sets_boundary(&self) -> bool {
        self.0.sets_boundary
    }

    pub(crate) fn boundary(&self) -> &BoundarySettings {
        &self.0.boundary
    }

    pub(crate) fn text(&self) -> &PolicyText {
        &self.0.text
    }

    /// A recorded policy, for its rules. Its mounts have lost the folders that they start from.
    pub(crate) fn from_text(text: &PolicyText) -> Result<Self, PolicyError> {
        let documents = text.files.iter().map(|file| Document::of_text(file.name.as_deref(), &file.text));
        let parts = file::read(&documents.collect::<Result<Vec<_>, _>>()?)?;
        text.grants.iter().try_fold(Self(Arc::new(parts)), |policy, grant| {
            match grant.strip_prefix(remedy::WITH_TERMS) {
                Some(line) => policy.allow_with_terms(line),
                None => policy.allow(grant),
            }
        })
    }

    pub(crate) fn paths(&self) -> &[PathBuf] {
        &self.0.paths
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
        for (name, members) in self.describe_sets() {
            writeln!(f, "{:6} {name:12} {members}", "set")?;
        }
        f.write_str("The clock and entropy are granted unless a rule says otherwise. All else is denied.")
    }
}
