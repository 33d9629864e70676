//! The conditions that come with an allow.

use alloc::{string::String, sync::Arc, vec::Vec};

/// What a policy vouches for when it allows a request. The guard reads it. Cloning is cheap.
///
/// In a list of arguments, `*` stands for all of them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Terms(Option<Arc<Clauses>>);

#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Clauses {
    read_only: bool,
    accepts_untrusted: Option<Vec<String>>,
    accepts_secret: Vec<String>,
    bounded: Vec<String>,
    bounded_target: bool,
    names_host: bool,
    credentials: Vec<String>,
    env: Vec<String>,
}

fn strings<S: Into<String>>(names: impl IntoIterator<Item = S>) -> Vec<String> {
    names.into_iter().map(Into::into).collect()
}

fn lists(names: &[String], name: &str) -> bool {
    names.iter().any(|listed| listed == name || listed == "*")
}

impl Terms {
    /// Terms that vouch for nothing.
    pub const fn new() -> Self {
        Self(None)
    }

    fn with(mut self, change: impl FnOnce(&mut Clauses)) -> Self {
        change(Arc::make_mut(self.0.get_or_insert_default()));
        self
    }

    /// The request changes nothing, so it may follow untrusted data.
    #[must_use]
    pub fn read_only(self) -> Self {
        self.with(|clauses| clauses.read_only = true)
    }

    /// The request may follow untrusted data, if that reaches only these arguments and bounded ones.
    #[must_use]
    pub fn accepts_untrusted<S: Into<String>>(self, arguments: impl IntoIterator<Item = S>) -> Self {
        self.with(|clauses| clauses.accepts_untrusted = Some(strings(arguments)))
    }

    /// These arguments may carry secrets.
    #[must_use]
    pub fn accepts_secret<S: Into<String>>(self, arguments: impl IntoIterator<Item = S>) -> Self {
        self.with(|clauses| clauses.accepts_secret = strings(arguments))
    }

    /// The policy checked that these arguments have values that it is content with, wherever they came from.
    #[must_use]
    pub fn bounded<S: Into<String>>(self, arguments: impl IntoIterator<Item = S>) -> Self {
        self.with(|clauses| clauses.bounded = strings(arguments))
    }

    /// The policy checked the name of the tool, agent or syscall.
    #[must_use]
    pub fn bounded_target(self) -> Self {
        self.with(|clauses| clauses.bounded_target = true)
    }

    /// The policy names this URL's host. A GET or HEAD is then no mutation, and a private address is reachable.
    #[must_use]
    pub fn names_host(self) -> Self {
        self.with(|clauses| clauses.names_host = true)
    }

    /// The host's credential of this name goes with the request. The script never sees it.
    #[must_use]
    pub fn credential(self, name: impl Into<String>) -> Self {
        self.with(|clauses| clauses.credentials.push(name.into()))
    }

    /// A child process may have these environment variables.
    #[must_use]
    pub fn env<S: Into<String>>(self, names: impl IntoIterator<Item = S>) -> Self {
        self.with(|clauses| clauses.env = strings(names))
    }
}

/// For the gate and the effects.
#[doc(hidden)]
impl Terms {
    fn holds(&self, test: impl FnOnce(&Clauses) -> bool) -> bool {
        self.0.as_deref().is_some_and(test)
    }

    pub fn is_read_only(&self) -> bool {
        self.holds(|clauses| clauses.read_only)
    }

    pub fn may_follow_untrusted(&self) -> bool {
        self.holds(|clauses| clauses.accepts_untrusted.is_some())
    }

    pub fn takes_untrusted_in(&self, argument: &str) -> bool {
        self.holds(|clauses| {
            let accepted = clauses.accepts_untrusted.as_deref();
            accepted.is_some_and(|accepted| lists(accepted, argument) || lists(&clauses.bounded, argument))
        })
    }

    pub fn takes_secret_in(&self, argument: &str) -> bool {
        self.holds(|clauses| lists(&clauses.accepts_secret, argument))
    }

    pub fn takes_any_secret(&self) -> bool {
        self.holds(|clauses| !clauses.accepts_secret.is_empty())
    }

    pub fn is_target_bounded(&self) -> bool {
        self.holds(|clauses| clauses.bounded_target)
    }

    pub fn is_host_named(&self) -> bool {
        self.holds(|clauses| clauses.names_host)
    }

    pub fn credential_names(&self) -> &[String] {
        self.0.as_deref().map_or(&[], |clauses| &clauses.credentials)
    }

    pub fn env_names(&self) -> &[String] {
        self.0.as_deref().map_or(&[], |clauses| &clauses.env)
    }
}
