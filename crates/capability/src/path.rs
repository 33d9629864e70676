//! Paths in the one spelling that rules are matched against and files are opened by.

use alloc::{format, string::String, vec::Vec};
use core::fmt;

/// Where scripts and child processes see the workspace. Its real place is none of their business.
pub const WORKSPACE: &str = "/workspace";

const LONGEST: usize = 4096;

/// A path with no `.`, no empty segment, and `..` only at its start.
///
/// A path in the workspace is relative to it, and the workspace itself is `.`. Any other path starts with
/// `/` or `..`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NormalPath(String);

/// Why some text is no path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PathError {
    /// The text is empty.
    #[error("the path is empty: the workspace itself is \".\"")]
    Empty,
    /// The text holds a NUL.
    #[error("embedded null byte")]
    Nul,
    /// The text is longer than any file system allows.
    #[error("the path is longer than {LONGEST} bytes")]
    TooLong,
}

impl NormalPath {
    /// The workspace itself.
    pub fn workspace() -> Self {
        Self(".".into())
    }

    /// Normalises `text` without looking at any file system.
    pub fn parse(text: &str) -> Result<Self, PathError> {
        match text {
            "" => return Err(PathError::Empty),
            _ if text.len() > LONGEST => return Err(PathError::TooLong),
            _ if text.contains('\0') => return Err(PathError::Nul),
            _ => {}
        }
        let absolute = text.starts_with('/');
        let mut segments: Vec<&str> = Vec::new();
        for segment in text.split('/') {
            match segment {
                "" | "." => {}
                ".." if segments.last().is_some_and(|last| *last != "..") => drop(segments.pop()),
                ".." if absolute => {}
                _ => segments.push(segment),
            }
        }
        Ok(match segments.join("/") {
            joined if absolute => Self(format!("/{joined}")),
            joined if joined.is_empty() => Self::workspace(),
            joined => Self(joined),
        })
    }

    /// Like [`parse`](Self::parse), but a path below `/workspace` becomes relative, as in a script.
    pub fn from_script(text: &str) -> Result<Self, PathError> {
        let path = Self::parse(text)?;
        Ok(match path.0.strip_prefix(WORKSPACE) {
            Some("") => Self::workspace(),
            Some(rest) if rest.starts_with('/') => Self(rest[1..].into()),
            _ => path,
        })
    }

    /// The path as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether it starts with `/`.
    pub fn is_absolute(&self) -> bool {
        self.0.starts_with('/')
    }

    /// Whether it lies outside the workspace, going by its spelling.
    pub fn is_outside(&self) -> bool {
        self.is_absolute() || self.segments().next() == Some("..")
    }

    /// The names that lead to it. The workspace has none.
    pub fn segments(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        self.0.split('/').filter(|segment| !matches!(*segment, "" | "."))
    }

    /// `relative`, resolved against this path.
    pub fn join(&self, relative: &str) -> Result<Self, PathError> {
        Self::parse(&format!("{}/{relative}", self.0))
    }

    /// What remains of this path below `folder`: empty for the folder itself. Whole segments are compared.
    pub fn below(&self, folder: &Self) -> Option<&str> {
        match folder.as_str() {
            _ if self == folder => Some(""),
            "." => (!self.is_outside()).then_some(&self.0),
            "/" => self.0.strip_prefix('/'),
            folder => self.0.strip_prefix(folder)?.strip_prefix('/'),
        }
    }
}

impl fmt::Display for NormalPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl serde::Serialize for NormalPath {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> serde::Deserialize<'de> for NormalPath {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_meet() {
        for (text, normal, outside) in [
            ("./docs/..//notes.txt", "notes.txt", false),
            ("docs/", "docs", false),
            ("docs/..", ".", false),
            ("..x", "..x", false),
            ("docs/../../../x", "../../x", true),
            ("/../etc/passwd", "/etc/passwd", true),
            ("/workspace/a/../b", "b", false),
            ("/workspace", ".", false),
            ("/workspace-next-door/a", "/workspace-next-door/a", true),
        ] {
            let path = NormalPath::from_script(text).unwrap();
            assert_eq!((path.as_str(), path.is_outside()), (normal, outside), "{text}");
        }
    }

    #[test]
    fn some_text_is_no_path() {
        assert_eq!(NormalPath::parse(""), Err(PathError::Empty));
        assert_eq!(NormalPath::parse("a\0b"), Err(PathError::Nul));
        assert_eq!(NormalPath::parse(&"a".repeat(5000)), Err(PathError::TooLong));
    }
}
