//! Why data can't be converted, and where.

use std::fmt;

use tidegate_capability::Limit;

/// As much of a key as a message quotes.
const LONGEST_KEY: usize = 100;

/// One step from a container to a part of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Key(String),
    Index(usize),
}

impl Step {
    pub fn key(key: &str) -> Self {
        Self::Key(key[..key.floor_char_boundary(LONGEST_KEY)].to_owned())
    }
}

/// The way to a part, outermost step first. It displays as `rows[0].id`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Path(pub Vec<Step>);

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, step)| match step {
            Step::Key(key) if depth == 0 => f.write_str(key),
            Step::Key(key) => write!(f, ".{key}"),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}

/// Data that can't be converted without a change, or that there is no room for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Misfit {
    path: Path,
    problem: String,
    pub(crate) limit: Option<Limit>,
}

impl Misfit {
    /// A problem with the value as a whole.
    pub fn new(problem: impl fmt::Display) -> Self {
        Self { path: Path::default(), problem: problem.to_string(), limit: None }
    }

    /// The same problem, seen from the dict that holds the value under `key`.
    #[must_use]
    pub fn under(mut self, key: &str) -> Self {
        self.path.0.insert(0, Step::key(key));
        self
    }

    /// The same problem, seen from the list that holds the value at `index`.
    #[must_use]
    pub fn at(mut self, index: usize) -> Self {
        self.path.0.insert(0, Step::Index(index));
        self
    }
}

impl From<Limit> for Misfit {
    fn from(limit: Limit) -> Self {
        Self { limit: Some(limit), ..Self::new("it is larger or deeper than the run's limits allow") }
    }
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.0.is_empty() {
            true => f.write_str(&self.problem),
            false => write!(f, "`{}` is wrong: {}", self.path, self.problem),
        }
    }
}

impl std::error::Error for Misfit {}

impl serde::ser::Error for Misfit {
    fn custom<T: fmt::Display>(problem: T) -> Self {
        Self::new(problem)
    }
}

impl serde::de::Error for Misfit {
    fn custom<T: fmt::Display>(problem: T) -> Self {
        Self::new(problem)
    }
}
